// Turns the server's answers to all the clients into a history, and judges those that are wrong in any order of events.
#pragma once

#include <map>

#include "objects/version.h"
#include "tests/simulation/body.h"
#include "tests/simulation/history.h"
#include "tests/support/power.h"

namespace cairn::simulation {

class Witness {
 public:
  // A version or a delete marker whose making was acknowledged.
  struct Known {
    OperationId made_by;
    objects::VersionId id;
    std::string etag;
  };

  Witness(History& history, const test::Power& power) : history_(history), power_(power) {}

  Operation& begin(Operation operation, Body body = {});

  // Attributes that no other version has. `maker_of` will take the version that has them for the work of `put`.
  objects::record::Attributes new_signature();
  void sign(const Operation& put, const objects::record::Attributes& signature);

  // Complains if the version's size or ETag is not what was put.
  OperationId maker_of(const objects::record::Version& version);

  template <class T>
  void end(Operation& operation, const Result<T>& answer) {
    end_with(operation, answer ? nullptr : &answer.error());
  }

  // Adds the version that `operation` made to those that clients may name.
  void learn(const Operation& operation, objects::VersionId id);

  // Judges the error of a step that is no operation of the history.
  void note_failure(std::string_view step, const Error& error, bool is_read);

  void check_download(OperationId version, uint64_t offset, uint64_t length, std::string_view received, bool is_whole);

  const Body& body_of(OperationId version) { return bodies_[version]; }
  const std::vector<Known>& known_versions(Key key) { return known_[key]; }

 private:
  void end_with(Operation& operation, const Error* error);

  History& history_;
  const test::Power& power_;
  std::vector<OperationId> signers_;  // by the number in the signature
  std::map<OperationId, Body> bodies_;
  std::map<Key, std::vector<Known>> known_;
};

}  // namespace cairn::simulation
