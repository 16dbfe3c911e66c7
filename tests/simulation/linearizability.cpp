#include "tests/simulation/linearizability.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "tests/simulation/model.h"

namespace cairn::simulation {
namespace {

bool tells_nothing(const Operation& operation) {
  return operation.outcome == Outcome::failed || (operation.outcome == Outcome::unknown && !operation.is_write());
}

// Tries each operation that could come next, depth first, and never returns to a state that has led nowhere.
class Search {
 public:
  // In the order in which they began.
  explicit Search(std::vector<const Operation*> operations)
      : operations_(std::move(operations)), placed_(operations_.size(), false) {}

  bool finds_order_from(const KeyModel& versions) {
    const Operation* due = first_to_end();
    if (due == nullptr) return true;
    if (!visited_.emplace(placed_, versions).second) return false;
    if (furthest_ == nullptr || due->ended > furthest_->ended) furthest_ = due;
    return tries_each(versions, due->ended, /*unknown=*/false) || tries_each(versions, due->ended, /*unknown=*/true);
  }

  // No order gets past its end.
  const Operation& obstacle() const { return *furthest_; }

 private:
  // Null once only operations with unknown outcomes are left, which need never happen.
  const Operation* first_to_end() const {
    const Operation* first = nullptr;
    for (size_t i = 0; i < operations_.size(); ++i) {
      if (placed_[i] || operations_[i]->outcome == Outcome::unknown) continue;
      if (first == nullptr || operations_[i]->ended < first->ended) first = operations_[i];
    }
    return first;
  }

  bool tries_each(const KeyModel& versions, uint64_t begun_before, bool unknown) {
    for (size_t i = 0; i < operations_.size() && operations_[i]->began < begun_before; ++i) {
      if (placed_[i] || (operations_[i]->outcome == Outcome::unknown) != unknown) continue;
      const std::optional<KeyModel> next = apply_to(versions, *operations_[i]);
      if (!next) continue;
      placed_[i] = true;
      if (finds_order_from(*next)) return true;
      placed_[i] = false;
    }
    return false;
  }

  std::vector<const Operation*> operations_;
  std::vector<bool> placed_;
  std::set<std::pair<std::vector<bool>, KeyModel>> visited_;
  const Operation* furthest_ = nullptr;
};

}  // namespace

std::vector<std::string> check_linearizability(const std::deque<Operation>& operations) {
  std::map<Key, std::vector<const Operation*>> by_key;
  for (const Operation& operation : operations) {
    if (!tells_nothing(operation)) by_key[operation.key].push_back(&operation);
  }
  std::vector<std::string> problems;
  for (auto& [key, of_key] : by_key) {
    Search search(std::move(of_key));
    if (search.finds_order_from({})) continue;
    problems.push_back(
        fmt::format("no order of the operations on {}/{} explains #{}", key.bucket(), key.name, search.obstacle().id));
  }
  return problems;
}

}  // namespace cairn::simulation
