#include "tests/simulation/history.h"

#include <fmt/format.h>

#include <array>

namespace cairn::simulation {
namespace {

constexpr std::array kKindNames{"put", "remove", "remove version", "read", "read version", "list versions"};
constexpr std::array kOutcomeNames{"unknown", "done", "refused", "failed"};

std::string milliseconds(Instant time) {
  return fmt::format("{:.3f}", std::chrono::duration<double, std::milli>(time.time_since_epoch()).count());
}

std::string describe(const Operation& operation) {
  std::string text = fmt::format("{}/{} #{} {}", operation.key.bucket(), operation.key.name, operation.id,
                                 kKindNames[std::to_underlying(operation.kind)]);
  if (operation.version != 0) text += fmt::format(" #{}", operation.version);
  if (!operation.etag.empty()) text += fmt::format(" {}", operation.etag.substr(1, 6));
  if (operation.if_match) text += fmt::format(" if it is {}", operation.if_match->substr(1, 6));
  if (operation.if_absent) text += " if absent";
  text += fmt::format(": {}", name_of(operation.outcome));
  if (!operation.seen.empty()) text += fmt::format(", saw #{}", fmt::join(operation.seen, " #"));
  if (!operation.remark.empty()) text += fmt::format(" ({})", operation.remark);
  return text;
}

}  // namespace

std::string_view name_of(Operation::Outcome outcome) { return kOutcomeNames[std::to_underlying(outcome)]; }

Operation& History::begin(Operation operation) {
  operation.id = operations_.size() + 1;
  operation.began = moments_.size();
  moments_.push_back({clock_.now(), operation.id});
  return operations_.emplace_back(std::move(operation));
}

void History::end(Operation& operation, Operation::Outcome outcome) {
  operation.outcome = outcome;
  if (outcome == Operation::Outcome::unknown) return;
  operation.ended = moments_.size();
  moments_.push_back({clock_.now()});
}

void History::note(std::string event) { moments_.push_back({.time = clock_.now(), .event = std::move(event)}); }

void History::complain(std::string problem) {
  note("PROBLEM: " + problem);
  problems_.push_back(std::move(problem));
}

std::string History::to_string() const {
  std::string text = fmt::format("{:>10} {:>10}\n", "from (ms)", "to (ms)");
  for (const auto& [time, began, event] : moments_) {
    if (!event.empty()) text += fmt::format("{:>10} {:>10}  -- {}\n", milliseconds(time), "", event);
    if (began == 0) continue;
    const Operation& operation = operations_[began - 1];
    const std::string end = operation.ended < moments_.size() ? milliseconds(moments_[operation.ended].time) : "?";
    text += fmt::format("{:>10} {:>10}  {}\n", milliseconds(time), end, describe(operation));
  }
  return text;
}

}  // namespace cairn::simulation
