#include "tests/support/simulated_site.h"

namespace cairn::test {

Task<Result<std::shared_ptr<metadata::Engine>>> SimulatedSite::open_copy(uint64_t number, metadata::OpenMode mode) {
  CAIRN_TRY(co_await device_.travel());
  if (mode == metadata::OpenMode::create) logs_[number] = std::make_shared<SimulatedEngine::Log>();
  if (!logs_.contains(number)) co_return fail(Errc::corrupt, "{} has no copy {}", name(), number);
  auto engine = std::make_shared<SimulatedEngine>(device_, logs_[number], mode);
  CAIRN_TRY(co_await device_.travel());
  co_return engine;
}

Task<Result<void>> SimulatedSite::remove_copies_except(std::optional<uint64_t> number) {
  CAIRN_TRY(co_await device_.travel());
  std::erase_if(logs_, [&](const auto& copy) { return copy.first != number; });
  co_return {};
}

Task<Result<void>> SimulatedSite::write_label(const Membership& membership) {
  CAIRN_TRY(co_await device_.travel());
  const Result<void> outcome = device_.fail_by_chance(device_.faults.label_write_errors);
  if (outcome || device_.random.chance(0.5)) label_ = membership;
  CAIRN_TRY(co_await device_.travel());
  co_return outcome;
}

void SimulatedSite::drop_last_writes(size_t count) {
  for (const auto& [number, log] : logs_) log->resize(log->size() - std::min(count, log->size()));
}

void SimulatedSite::erase_everything() {
  label_.reset();
  logs_.clear();
}

}  // namespace cairn::test
