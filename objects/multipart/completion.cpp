#include "objects/multipart/completion.h"

#include <algorithm>

#include "base/digest/md5.h"
#include "base/encoding.h"
#include "objects/key_edit.h"
#include "objects/limits.h"

namespace cairn::objects {
namespace {

using Parts = std::vector<record::Content>;

Result<void> check_order(const Completion& completion) {
  if (completion.parts.empty()) return fail(Errc::invalid_request, "You must specify at least one part");
  if (std::ranges::adjacent_find(completion.parts, std::greater_equal(), &Completion::Part::number) !=
      completion.parts.end()) {
    return fail(Errc::invalid_part_order, "the parts must be listed by rising number, each once");
  }
  return {};
}

Result<void> check_part(const Completion::Part& listed, const record::Content& part, const record::Upload& upload) {
  const auto differs = [&](const Checksum& given) { return whole_digest(part, given.algorithm) != given.digest; };
  if (!is_etag(listed.etag, etag_of(part)) || std::ranges::any_of(listed.checksums, differs)) {
    return fail(Errc::invalid_part, "part {} does not have the ETag or the checksum given for it", listed.number);
  }
  if (upload.checksum_is_composite() && listed.checksums.empty()) {
    return fail(Errc::invalid_request, "the upload was created with a {} checksum, and part {} is listed without one",
                name_of(*algorithm_of(upload.checksum_algorithm())), listed.number);
  }
  return {};
}

// Releases the parts that were uploaded but not listed.
Result<Parts> choose_parts(Transaction& transaction, std::vector<NumberedPart> uploaded, const Completion& completion,
                           const record::Upload& upload) {
  Parts chosen;
  for (NumberedPart& part : uploaded) {
    if (chosen.size() == completion.parts.size() || completion.parts[chosen.size()].number != part.number) {
      transaction.release(part.stored->content());
      continue;
    }
    CAIRN_TRY_SYNC(check_part(completion.parts[chosen.size()], part.stored->content(), upload));
    chosen.push_back(std::move(*part.stored->mutable_content()));
  }
  if (chosen.size() < completion.parts.size()) {
    return fail(Errc::invalid_part, "part {} has not been uploaded", completion.parts[chosen.size()].number);
  }
  for (size_t i = 0; i + 1 < chosen.size(); ++i) {
    if (chosen[i].size() >= kMinPartBytes) continue;
    return fail(Errc::entity_too_small, "part {} has {} bytes; every part but the last needs 5 MiB",
                completion.parts[i].number, chosen[i].size());
  }
  return chosen;
}

Result<std::string> combined_digest(const Parts& parts, ChecksumAlgorithm algorithm, bool is_composite) {
  std::string combined;
  for (const record::Content& part : parts) {
    const auto digest = whole_digest(part, algorithm);
    if (!digest || (!is_composite && !is_crc(algorithm))) {
      return fail(Errc::invalid_request, "the upload was not created with a {} checksum", name_of(algorithm));
    }
    if (is_composite || combined.empty()) {
      combined += *digest;
    } else {
      combined = combine_crcs(algorithm, combined, *digest, part.size());
    }
  }
  return is_composite ? checksum(algorithm, bytes_of(combined)) : combined;
}

Result<record::Content> whole_of(const Parts& parts, const record::Upload& upload, const Completion& completion) {
  record::Content whole;
  std::string md5s;
  for (const record::Content& part : parts) {
    whole.set_size(whole.size() + part.size());
    md5s += part.md5();
  }
  whole.set_md5(md5(bytes_of(md5s)));
  whole.set_crc64nvme(CAIRN_TRY_SYNC(combined_digest(parts, ChecksumAlgorithm::crc64nvme, false)));

  auto algorithm = algorithm_of(upload.checksum_algorithm());
  if (!algorithm && completion.checksum) algorithm = completion.checksum->algorithm;
  if (algorithm) {
    const bool is_composite = upload.checksum_is_composite();
    set_checksum(whole, {*algorithm, CAIRN_TRY_SYNC(combined_digest(parts, *algorithm, is_composite))}, is_composite);
  }
  return whole;
}

Result<void> check_expectations(const record::Content& whole, const Completion& completion) {
  if (completion.size_bytes && completion.size_bytes != whole.size()) {
    return fail(Errc::invalid_request, "the parts add up to {} bytes, not x-amz-mp-object-size", whole.size());
  }
  if (completion.checksum_is_composite && completion.checksum_is_composite != whole.checksum_is_composite()) {
    return fail(Errc::bad_digest, "x-amz-checksum-type is not the type with which the upload was created");
  }
  if (completion.checksum && completion.checksum != checksum_of(whole)) {
    return fail(Errc::bad_digest, "the {} given is not that of the parts", name_of(completion.checksum->algorithm));
  }
  return {};
}

bool is_repeat(const record::Version& version, UploadId id, const Completion& completion) {
  std::string md5s;
  for (const Completion::Part& part : completion.parts) {
    std::string digits = part.etag;
    std::erase(digits, '"');
    md5s += from_hex(digits).value_or("");
  }
  return UploadId{version.upload()} == id && version.part_count() == completion.parts.size() &&
         version.content().md5() == md5(bytes_of(md5s));
}

Task<Result<record::Version>> try_complete(Context& context, ObjectName name, UploadId id, const Completion& completion,
                                           const Conditions& conditions) {
  Transaction transaction = CAIRN_TRY(co_await Transaction::begin(context.store, name.bucket));
  const Upload upload = CAIRN_TRY(co_await Upload::find(context, name, id));
  auto uploaded = CAIRN_TRY(co_await retire(context, transaction, upload));
  Parts parts = CAIRN_TRY(choose_parts(transaction, std::move(uploaded), completion, upload.stored.record));

  record::Version version;
  *version.mutable_content() = CAIRN_TRY(whole_of(parts, upload.stored.record, completion));
  CAIRN_TRY(check_expectations(version.content(), completion));
  *version.mutable_attributes() = upload.stored->attributes();
  version.set_upload(std::to_underlying(id));
  attach_parts(transaction, version, std::move(parts), std::to_underlying(id));
  co_return co_await publish(transaction, name.key, std::move(version), conditions, context.ids);
}

}  // namespace

Task<Result<record::Version>> complete_upload(Context& context, ObjectName name, UploadId id,
                                              const Completion& completion, const Conditions& conditions) {
  CAIRN_TRY(check_order(completion));
  auto version =
      co_await metadata::retry_on_conflict([&] { return try_complete(context, name, id, completion, conditions); });
  if (version || failed_with(version, Errc::outcome_unknown)) co_return version;

  // A twin of this request may have won at any point above, taking the upload, its parts or the key's absence with it.
  auto current =
      CAIRN_TRY(co_await metadata::load<record::Version>(context.store, current_key(name.bucket.id(), name.key)));
  if (!current.exists() || !is_repeat(current.record, id, completion)) co_return version;
  CAIRN_TRY(check_expectations(current->content(), completion));
  co_return std::move(current.record);
}

}  // namespace cairn::objects
