// What the clients of one run asked and were told, with what else happened meanwhile.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "base/async/executor.h"

namespace cairn::simulation {

// A version goes by the id of the operation that made it. Ids count from 1.
using OperationId = uint32_t;

// Delete markers cannot be told apart in a listing.
inline constexpr OperationId kSomeDeleteMarker = 0;

struct Key {
  std::string_view bucket() const { return is_versioned ? "versioned" : "plain"; }
  auto operator<=>(const Key&) const = default;

  bool is_versioned;
  std::string_view name;
};

// One step on one key. A copy is a read and a put, and a listing is a read of each key.
struct Operation {
  enum class Kind { put, remove, remove_version, read, read_version, list_versions };

  enum class Outcome {
    unknown,  // it may take effect at any time after it began, or never
    done,
    refused,  // its condition did not hold
    failed,   // it had no effect, and says nothing about the key
  };

  bool is_write() const { return kind == Kind::put || kind == Kind::remove || kind == Kind::remove_version; }

  Kind kind;
  Key key;
  OperationId version = 0;  // that it names
  std::string etag = {};    // of what it puts
  std::optional<std::string> if_match = {};
  bool if_absent = false;

  Outcome outcome = Outcome::unknown;
  std::vector<OperationId> seen = {};  // newest first
  std::string remark = {};

  OperationId id = 0;
  uint64_t began = 0;  // no two moments are equal
  uint64_t ended = UINT64_MAX;
};

using Kind = Operation::Kind;
using Outcome = Operation::Outcome;

std::string_view name_of(Operation::Outcome outcome);

class History {
 public:
  explicit History(const Executor& clock) : clock_(clock) {}

  // The reference lasts as long as the history.
  Operation& begin(Operation operation);
  void end(Operation& operation, Operation::Outcome outcome);

  void note(std::string event);
  void complain(std::string problem);

  const std::deque<Operation>& operations() const { return operations_; }
  const std::vector<std::string>& problems() const { return problems_; }

  // One line for each operation and event, in the order in which they began.
  std::string to_string() const;

 private:
  struct Moment {
    Instant time;
    OperationId began = 0;
    std::string event = {};
  };

  const Executor& clock_;
  std::vector<Moment> moments_;
  std::deque<Operation> operations_;
  std::vector<std::string> problems_;
};

}  // namespace cairn::simulation
