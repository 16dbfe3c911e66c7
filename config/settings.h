// What cairn.yaml can say, checked and typed. Plain values, for any thread; load_settings blocks on the file.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "config/address.h"

namespace cairn::config {

struct Tls {
  std::filesystem::path certificate;
  std::filesystem::path key;

  bool operator==(const Tls&) const = default;
};

struct Code {
  int data_shards;
  int parity_shards;

  bool operator==(const Code&) const = default;
};

struct Tier {
  std::vector<std::filesystem::path> drives = {};
  std::optional<Code> code = {};  // unset: follows the number of drives
  std::string survive = "drive";  // drive, host, rack, power or zone

  bool operator==(const Tier&) const = default;
};

// This machine's name and place. Empty where the file does not say.
struct Node {
  std::string name = {};
  std::string zone = {};
  std::string power = {};
  std::string rack = {};

  bool operator==(const Node&) const = default;
};

struct Limits {
  size_t connections = 8192;
  std::chrono::milliseconds idle = std::chrono::seconds(60);            // for a client that sends nothing
  std::chrono::milliseconds stalled_reader = std::chrono::minutes(15);  // for a client that stops reading a response
  std::chrono::milliseconds shutdown = std::chrono::seconds(25);        // for the requests under way at SIGTERM

  bool operator==(const Limits&) const = default;
};

struct Settings {
  Address listen = {};
  std::optional<Tls> tls = {};
  Tier nvme = {};
  Node node = {};
  std::string region = "us-east-1";
  std::vector<std::string> domains = {"localhost"};  // of virtual-hosted buckets; lower-cased
  std::optional<uint64_t> cache_bytes = {};          // unset: follows the memory limit; 0: no cache
  Limits limits = {};
  std::chrono::milliseconds repair_after = std::chrono::minutes(1);  // for a drive that is missing or failing
  std::chrono::milliseconds scrub_every = std::chrono::days(14);
  std::optional<size_t> threads = {};  // unset: one for each core
  std::string log_level = "info";      // debug, info, warning or error

  bool operator==(const Settings&) const = default;
};

// Every key is optional. Paths come back absolute, with relative ones resolved against the file's folder. A mistake in
// the file is Errc::invalid_argument, with a message that starts "<file>:<line>: ".
Result<Settings> load_settings(const std::filesystem::path& file);

}  // namespace cairn::config
