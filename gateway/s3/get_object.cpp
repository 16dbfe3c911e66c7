#include "base/encoding.h"
#include "base/text.h"
#include "gateway/s3/fields/attributes.h"
#include "gateway/s3/fields/checksums.h"
#include "gateway/s3/fields/common.h"
#include "gateway/s3/handlers.h"
#include "wire/s3/byte_range.h"

namespace cairn::gateway {
namespace {

using objects::record::Version;

// While others wait for memory, a client gives its buffers back if it takes nothing for one such period, or does not
// take one piece in ten.
constexpr std::chrono::milliseconds kPatience{100};
constexpr int kPatientPeriods = 10;

// The bytes that a request asks for.
struct Selection {
  uint64_t offset;
  uint64_t length;
  bool is_partial = false;
  std::optional<objects::record::Content> part = {};
};

// A range of another version than the client has would be spliced into the wrong bytes.
bool range_applies(const Call& call, const Version& version) {
  const auto validator = call.header("if-range");
  return !validator || objects::is_etag(*validator, objects::etag_of(version)) ||
         validator == http_time(modified_time(version));
}

Result<Selection> select_range(Call& call, const Version& version) {
  const uint64_t size = version.content().size();
  const auto header = call.header("range");
  const auto range = header ? wire::ByteRange::parse(*header) : std::nullopt;
  if (!range || !range_applies(call, version)) return Selection{0, size};
  if (const auto bytes = range->within(size)) return Selection{bytes->first, bytes->second, true};

  call.error_details.headers = call.response().add("Content-Range", fmt::format("bytes */{}", size));
  call.error_details.elements = {{"RangeRequested", std::string(*header)}, {"ActualObjectSize", std::to_string(size)}};
  return fail(Errc::invalid_range, "The requested range is not satisfiable");
}

Task<Result<Selection>> select_part(Call& call, const Version& version) {
  const uint32_t number = CAIRN_TRY(part_number_in(call));
  if (call.header("range")) co_return fail(Errc::invalid_request, "a request may have Range or partNumber, not both");
  objects::PartRun run =
      CAIRN_TRY(co_await objects::parts_by_index(call.services.objects.store, version, number - 1, 1));
  if (run.parts.empty()) {
    co_return fail(Errc::invalid_part_number, "the object has {} part(s)", std::max(version.part_count(), 1U));
  }
  const uint64_t length = run.parts.front().size();
  co_return Selection{run.offset, length, length > 0, std::move(run.parts.front())};
}

wire::Response head_for(const Call& call, const Version& version, int status) {
  wire::Response response = call.response(status);
  response.add("ETag", objects::etag_of(version)).add("Last-Modified", http_time(modified_time(version)));
  add_version_id(response, *call.bucket, objects::VersionId::of(version));
  add_attributes(response, version.attributes(), call, /*validators_only=*/status == 304);
  return response;
}

// A client compares a checksum with the bytes that it gets, so a range has none.
void add_selected_checksum(wire::Response& response, const Version& version, const Selection& selection) {
  if (!selection.part) {
    if (!selection.is_partial) add_checksum(response, version);
    return;
  }
  const ChecksumAlgorithm algorithm = objects::checksum_of(version.content()).algorithm;
  if (const auto digest = objects::whole_digest(*selection.part, algorithm)) {
    response.add(checksum_header(algorithm), to_base64(*digest));
    response.add("x-amz-checksum-type", checksum_type_name(version.content().checksum_is_composite()));
  }
}

wire::Response head_for(const Call& call, const Version& version, const Selection& selection) {
  wire::Response response = head_for(call, version, selection.is_partial ? 206 : 200);
  response.add("Accept-Ranges", "bytes");
  if (selection.is_partial) {
    response.add("Content-Range", fmt::format("bytes {}-{}/{}", selection.offset,
                                              selection.offset + selection.length - 1, version.content().size()));
  }
  if (selection.part && version.part_count() > 0)
    response.add("x-amz-mp-parts-count", std::to_string(version.part_count()));
  if (equal_ignoring_case(call.header("x-amz-checksum-mode").value_or(""), "ENABLED")) {
    add_selected_checksum(response, version, selection);
  }
  return response;
}

// Returns how many bytes are left.
uint64_t drop_front(Slices& slices, uint64_t bytes) {
  uint64_t left = 0;
  for (Slice& slice : slices) {
    const uint64_t dropped = std::min(bytes, slice.size());
    slice.bytes = slice.bytes.subspan(dropped);
    bytes -= dropped;
    left += slice.size();
  }
  return left;
}

// Returns how many bytes were sent. The reader will give the others again.
Task<Result<uint64_t>> send_piece(wire::Connection& connection, Slices slices, storage::BlobReader& reader) {
  uint64_t sent_bytes = 0;
  for (int periods = 1;; ++periods) {
    const uint64_t sent = CAIRN_TRY(co_await connection.send(slices, now() + kPatience));
    sent_bytes += sent;
    const uint64_t left = drop_front(slices, sent);
    if (left == 0) co_return sent_bytes;
    const bool is_slow = sent == 0 || periods >= kPatientPeriods;
    if (!is_slow || !reader.memory_is_wanted() || !co_await reader.secure()) continue;
    slices.clear();
    reader.give_back(left);
    CAIRN_TRY(co_await connection.wait_for_reader());
    co_return sent_bytes;
  }
}

Task<Result<void>> send_body(wire::Connection& connection, objects::Reading reading, uint64_t length) {
  while (true) {
    length -= CAIRN_TRY(co_await send_piece(connection, std::move(reading.first), reading.reader));
    if (length == 0) co_return {};
    co_await yield();
    auto next = co_await reading.reader.next();
    // Not a conflict, whatever it was: the response has begun, and must not be tried again.
    if (!next || next->empty()) co_return fail(Errc::io, "{}", next ? "the object ends early" : next.error().message);
    reading.first = std::move(*next);
  }
}

Task<Result<void>> try_get_object(Call& call) {
  const objects::Object object = CAIRN_TRY(co_await requested_object(call));
  const Version& version = object.version.record;
  if (CAIRN_TRY(conditions_in(call).for_read(version)) == objects::Conditions::Verdict::not_modified) {
    co_return co_await call.reply(head_for(call, version, 304));
  }
  const Selection selection =
      CAIRN_TRY(call.parameter("partNumber") ? co_await select_part(call, version) : select_range(call, version));
  if (call.request.method == wire::Method::head || selection.length == 0) {
    call.connection.begin_response(head_for(call, version, selection), selection.length);
    co_return {};
  }
  auto reading = CAIRN_TRY(co_await objects::read(call.services.objects, object, selection.offset, selection.length));
  call.connection.begin_response(head_for(call, version, selection), selection.length);
  co_return co_await send_body(call.connection, std::move(reading), selection.length);
}

}  // namespace

Task<Result<void>> get_object(Call& call) {
  return metadata::retry_on_conflict([&call] { return try_get_object(call); });
}

}  // namespace cairn::gateway
