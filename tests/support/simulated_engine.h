// One copy of the metadata in memory, which keeps the contract of metadata::Engine.
#pragma once

#include <map>

#include "metadata/mirror/engine.h"
#include "tests/support/device.h"

namespace cairn::test {

class SimulatedEngine final : public metadata::Engine {
 public:
  // What a copy has on its disk: its writes, oldest first.
  using Log = std::vector<std::vector<std::pair<std::string, metadata::Row>>>;

  SimulatedEngine(Device& device, std::shared_ptr<Log> log, metadata::OpenMode mode);

  Task<Result<metadata::Row>> get(std::string_view key) override;
  Task<Result<std::vector<metadata::Page>>> scan_together(std::span<const metadata::Range> ranges,
                                                          size_t limit) override;
  Task<Result<void>> write(std::span<const metadata::Change> changes) override;
  void publish() override;
  Task<Result<void>> verify_files() override { co_return {}; }  // it has no cache, so a scan meets every fault
  std::shared_ptr<metadata::Reader> snapshot() override;

 private:
  Task<Result<void>> await_read();
  Task<Result<void>> append(std::span<const metadata::Change> changes);

  Device& device_;
  std::shared_ptr<Log> log_;
  metadata::OpenMode mode_;
  std::map<std::string, metadata::Row, std::less<>> rows_;  // as published
  size_t published_writes_ = 0;
  bool writing_ = false;
  bool failed_ = false;
};

}  // namespace cairn::test
