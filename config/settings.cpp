#include "config/settings.h"

#include <fmt/format.h>

#include <map>
#include <system_error>

#include "base/text.h"
#include "config/units.h"
#include "config/yaml_reader.h"

namespace cairn::config {
namespace {

using std::chrono::milliseconds;
using std::filesystem::path;

constexpr int kMaxShards = 32;  // erasure::kMaxShards, which lies in a higher layer
constexpr uint64_t kMaxConnections = 1'000'000;
constexpr uint64_t kMaxThreads = 1024;

Result<Code> parse_code(std::string_view text) {
  std::string_view rest = text;
  const auto data = parse_number<uint16_t>(trim(take_until(rest, '+')));
  const auto parity = parse_number<uint16_t>(trim(rest));
  if (!data || !parity || *data == 0) {
    return fail(Errc::invalid_argument,
                "{:?} is not a code; write DATA+PARITY, such as 4+2, with 1 or more data shards", text);
  }
  if (*data + *parity > kMaxShards) {
    return fail(Errc::invalid_argument, "code {} has {} shards, but the most is {}", text, *data + *parity, kMaxShards);
  }
  return Code{*data, *parity};
}

Result<Address> read_address(const YamlNode& node) { return read_parsed(node, parse_address); }
Result<uint64_t> read_bytes(const YamlNode& node) { return read_parsed(node, parse_bytes); }
Result<Code> read_code(const YamlNode& node) { return read_parsed(node, parse_code); }
Result<milliseconds> read_duration(const YamlNode& node) { return read_parsed(node, parse_duration); }

template <uint64_t Most>
Result<uint64_t> read_count(const YamlNode& node) {
  return read_parsed(node, [](std::string_view text) { return parse_count(text, 1, Most); });
}

Result<milliseconds> read_timeout(const YamlNode& node) {
  const milliseconds timeout = CAIRN_TRY_SYNC(read_duration(node));
  if (timeout == milliseconds(0)) return fail_at(node, "{:?} must be at least 1ms; it cannot be turned off", node.key);
  return timeout;
}

Result<std::string> read_failure_domain(const YamlNode& node) {
  return read_choice(node, {"drive", "host", "rack", "power", "zone"});
}

Result<std::string> read_log_level(const YamlNode& node) {
  return read_choice(node, {"debug", "info", "warning", "error"});
}

// A region is one part of a signature's scope, which slashes divide.
Result<std::string> read_region(const YamlNode& node) {
  std::string region = CAIRN_TRY_SYNC(read_text(node));
  if (!parse_host_name(region)) return fail_at(node, "{:?} is not a region; write one such as us-east-1", region);
  return region;
}

Result<std::vector<std::string>> read_domains(const YamlNode& node) {
  std::vector<std::string> domains;
  for (const YamlNode& item : CAIRN_TRY_SYNC(read_items(node))) {
    domains.push_back(CAIRN_TRY_SYNC(read_parsed(item, parse_host_name)));
  }
  return domains;
}

Result<path> read_path(const YamlNode& node, const path& folder) {
  const std::string text = CAIRN_TRY_SYNC(read_text(node));
  if (text.starts_with('~') || text.starts_with('$') || text.contains("${")) {
    return fail_at(node, "~ and $ are not expanded in {:?}; write the path in full", text);
  }
  if (!node.quoted && (text.contains(" /") || text.contains(" ./") || text.contains(" ../"))) {
    return fail_at(node, "{:?} looks like several paths; make each an item of a list, or quote it if it is one", text);
  }
  const path resolved = (folder / text).lexically_normal();
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

Result<std::vector<path>> read_drives(const YamlNode& node, const path& folder) {
  std::vector<path> drives;
  std::map<path, std::string> seen;
  for (const YamlNode& item : CAIRN_TRY_SYNC(read_items(node))) {
    const path drive = CAIRN_TRY_SYNC(read_path(item, folder));
    // A broken drive is no mistake in the file: the server may well start without it.
    std::error_code error;
    const path real = std::filesystem::weakly_canonical(drive, error);
    if (const auto [first, is_new] = seen.emplace(error ? drive : real, item.text); !is_new) {
      return fail_at(item, "drive {:?} is the same folder as {:?}; list each drive once", item.text, first->second);
    }
    drives.push_back(drive);
  }
  return drives;
}

// Makes a reader of a function that also needs the folder of the file.
auto relative_to(const path& folder, auto read) {
  return [&folder, read](const YamlNode& node) { return read(node, folder); };
}

Result<Tls> read_tls(const YamlNode& node, const path& folder) {
  Tls tls;
  CAIRN_TRY_SYNC(read_section(node, {field("certificate", tls.certificate, relative_to(folder, read_path)),
                                     field("key", tls.key, relative_to(folder, read_path))}));
  if (tls.certificate.empty() || tls.key.empty()) {
    return fail_at(node, "tls needs both a certificate and a key; to serve plain HTTP, remove it");
  }
  return tls;
}

Result<Tier> read_tier(const YamlNode& node, const path& folder) {
  Tier tier;
  CAIRN_TRY_SYNC(
      read_section(node, {field("drives", tier.drives, relative_to(folder, read_drives)),
                          field("code", tier.code, read_code), field("survive", tier.survive, read_failure_domain)}));
  return tier;
}

Result<Node> read_node(const YamlNode& node) {
  Node place;
  CAIRN_TRY_SYNC(read_section(node, {field("name", place.name, read_text), field("zone", place.zone, read_text),
                                     field("power", place.power, read_text), field("rack", place.rack, read_text)}));
  return place;
}

Result<Limits> read_limits(const YamlNode& node) {
  Limits limits;
  CAIRN_TRY_SYNC(read_section(
      node, {field("connections", limits.connections, read_count<kMaxConnections>),
             field("idle", limits.idle, read_timeout), field("stalled_reader", limits.stalled_reader, read_timeout),
             field("shutdown", limits.shutdown, read_duration)}));
  return limits;
}

Result<Settings> read_settings(const YamlNode& root, const path& folder) {
  Settings settings;
  const auto read_tiers = [&](const YamlNode& node) {
    return read_section(node, {field("nvme", settings.nvme, relative_to(folder, read_tier)), unsupported_field("hdd"),
                               unsupported_field("archive")});
  };
  const auto read_cache = [&](const YamlNode& node) {
    return read_section(node, {field("size", settings.cache_bytes, read_bytes)});
  };
  const auto read_repair = [&](const YamlNode& node) {
    return read_section(node, {field("after", settings.repair_after, read_duration)});
  };
  const auto read_scrub = [&](const YamlNode& node) {
    return read_section(node, {field("every", settings.scrub_every, read_timeout)});
  };
  const auto read_log = [&](const YamlNode& node) {
    return read_section(node, {field("level", settings.log_level, read_log_level)});
  };
  CAIRN_TRY_SYNC(read_section(root, {
                                        field("listen", settings.listen, read_address),
                                        field("tls", settings.tls, relative_to(folder, read_tls)),
                                        Field{"tiers", read_tiers},
                                        field("node", settings.node, read_node),
                                        field("region", settings.region, read_region),
                                        field("domains", settings.domains, read_domains),
                                        Field{"cache", read_cache},
                                        field("limits", settings.limits, read_limits),
                                        field("threads", settings.threads, read_count<kMaxThreads>),
                                        Field{"repair", read_repair},
                                        Field{"scrub", read_scrub},
                                        Field{"log", read_log},
                                        unsupported_field("cluster"),
                                        unsupported_field("encryption"),
                                        unsupported_field("lifecycle"),
                                    }));
  return settings;
}

}  // namespace

Result<Settings> load_settings(const path& file) {
  const YamlNode root = CAIRN_TRY_SYNC(load_yaml(file));
  std::error_code error;
  const path absolute = std::filesystem::absolute(file, error);
  if (error) return fail_with_errno(error.value(), fmt::format("find the folder of {}", file.string()));
  return read_settings(root, absolute.parent_path());
}

}  // namespace cairn::config
