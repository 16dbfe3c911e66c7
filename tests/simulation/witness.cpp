#include "tests/simulation/witness.h"

#include "base/text.h"

namespace cairn::simulation {
namespace {

// The faults never exceed what the store must survive, so they may fail a write but never a read. Either may lose a
// race.
bool is_excusable(const Error& error, bool is_read) {
  switch (error.code) {
    case Errc::conflict:
      return true;
    case Errc::disconnected:
    case Errc::invalid_part:  // after a part was sent again with an unknown outcome
    case Errc::io:
    case Errc::no_space:
    case Errc::outcome_unknown:
    case Errc::unavailable:
      return !is_read;
    default:
      return false;
  }
}

Outcome outcome_of(const Operation& operation, const Error* error) {
  if (error == nullptr) return Outcome::done;
  if (error->code == Errc::outcome_unknown) return Outcome::unknown;
  if (error->code == Errc::precondition_failed) return Outcome::refused;
  if (error->code != Errc::no_such_key && error->code != Errc::no_such_version) return Outcome::failed;
  return operation.is_write() ? Outcome::refused : Outcome::done;
}

size_t number_in(const objects::record::Attributes& signature) {
  return parse_number<size_t>(signature.user_metadata(0).value()).value();
}

}  // namespace

Operation& Witness::begin(Operation operation, Body body) {
  Operation& begun = history_.begin(std::move(operation));
  if (begun.kind == Operation::Kind::put) bodies_.emplace(begun.id, std::move(body));
  return begun;
}

objects::record::Attributes Witness::new_signature() {
  objects::record::Attributes signature;
  signature.add_user_metadata()->set_value(std::to_string(signers_.size()));
  signers_.emplace_back();
  return signature;
}

void Witness::sign(const Operation& put, const objects::record::Attributes& signature) {
  signers_.at(number_in(signature)) = put.id;
}

OperationId Witness::maker_of(const objects::record::Version& version) {
  if (version.is_delete_marker()) return kSomeDeleteMarker;
  const OperationId id = signers_.at(number_in(version.attributes()));
  if (version.content().size() != body_of(id).size() ||
      objects::etag_of(version) != history_.operations()[id - 1].etag) {
    history_.complain(fmt::format("version #{} has the wrong size or ETag", id));
  }
  return id;
}

void Witness::end_with(Operation& operation, const Error* error) {
  const Outcome outcome = power_.is_on() ? outcome_of(operation, error) : Outcome::unknown;
  history_.end(operation, outcome);
  if (outcome == Outcome::failed) note_failure(fmt::format("#{}", operation.id), *error, !operation.is_write());
}

void Witness::learn(const Operation& operation, objects::VersionId id) {
  if (operation.outcome == Outcome::done) known_[operation.key].push_back({operation.id, id, operation.etag});
}

void Witness::note_failure(std::string_view step, const Error& error, bool is_read) {
  if (!power_.is_on()) return;
  std::string text = fmt::format("{} failed: {}", step, error.message);
  if (is_excusable(error, is_read)) {
    history_.note(std::move(text));
  } else {
    history_.complain(std::move(text));
  }
}

void Witness::check_download(OperationId version, uint64_t offset, uint64_t length, std::string_view received,
                             bool is_whole) {
  if (body_of(version).part(offset, length).starts_with(received) && (!is_whole || received.size() == length)) return;
  history_.complain(fmt::format("{} bytes from {} of version #{} came back wrong", length, offset, version));
}

}  // namespace cairn::simulation
