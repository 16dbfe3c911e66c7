#include "objects/objects.h"

#include "objects/key_edit.h"

namespace cairn::objects {
namespace {

using metadata::retry_on_conflict;

std::unexpected<Error> no_such_version() {
  return fail(Errc::no_such_version, "The specified version does not exist.");
}

Task<Result<Object>> try_find_version(Context& context, ObjectName name, VersionId id) {
  // Versioning may have been turned on since the bucket was read, and the version have moved to the history.
  const Bucket bucket = CAIRN_TRY(co_await name.bucket.reload(context.store));
  const KeyState state = CAIRN_TRY(co_await KeyState::read(context.store, {bucket, name.key}));
  StoredVersion version = CAIRN_TRY(co_await state.find(context.store, name, id));
  if (!version.exists()) co_return no_such_version();
  co_return Object{name, std::move(version)};
}

Task<Result<record::Version>> try_put(Context& context, ObjectName name, const NewContent& content,
                                      const record::Attributes& attributes, const Conditions& conditions) {
  Transaction transaction = CAIRN_TRY(co_await Transaction::begin(context.store, name.bucket));
  record::Version version;
  *version.mutable_content() = content.content;
  *version.mutable_attributes() = attributes;
  content.join(transaction);
  co_return co_await publish(transaction, name.key, std::move(version), conditions, context.ids);
}

Task<Result<VersionId>> try_set_tags(Context& context, ObjectName name, std::optional<VersionId> id,
                                     const Pairs& tags) {
  Transaction transaction = CAIRN_TRY(co_await Transaction::begin(context.store, name.bucket));
  KeyEdit edit = CAIRN_TRY(co_await KeyEdit::begin(transaction, name.key));
  StoredVersion version = edit.current();
  if (id) version = CAIRN_TRY(co_await edit.find(*id));
  if (!version.exists()) co_return id ? no_such_version() : no_such_key();
  CAIRN_TRY(refuse_delete_marker(version.record, id.has_value()));
  *version->mutable_attributes()->mutable_tags() = tags;
  edit.rewrite(version);
  CAIRN_TRY(co_await transaction.commit());
  co_return VersionId::of(version.record);
}

Task<Result<Deletion>> try_delete(Context& context, ObjectName name, std::optional<VersionId> id,
                                  const Conditions& conditions) {
  Transaction transaction = CAIRN_TRY(co_await Transaction::begin(context.store, name.bucket));
  KeyEdit edit = CAIRN_TRY(co_await KeyEdit::begin(transaction, name.key));
  StoredVersion named;
  if (id) named = CAIRN_TRY(co_await edit.find(*id));
  const StoredVersion& target = id ? named : edit.current();
  if (conditions.if_match) {
    const bool is_marker = id ? target->is_delete_marker() : !target.exists() && edit.has_older_versions();
    if (is_marker) co_return precondition_failed();
    if (!target.exists()) co_return Deletion{id};
    CAIRN_TRY(conditions.for_write(target));
  }

  Deletion deletion{id, target->is_delete_marker()};
  if (!id && transaction.bucket.has_history()) {
    record::Version marker;
    marker.set_is_delete_marker(true);
    deletion = {VersionId::of(CAIRN_TRY(co_await edit.push(std::move(marker), context.ids))), true};
  } else if (target.exists()) {
    CAIRN_TRY(co_await edit.remove(target));
  }
  CAIRN_TRY(co_await transaction.commit());
  co_return deletion;
}

}  // namespace

Task<Result<Object>> find_object(Context& context, ObjectName name, std::optional<VersionId> id) {
  if (id) co_return co_await retry_on_conflict([&] { return try_find_version(context, name, *id); });
  auto current =
      CAIRN_TRY(co_await metadata::load<record::Version>(context.store, current_key(name.bucket.id(), name.key)));
  if (current.exists()) co_return Object{name, std::move(current)};
  if (name.bucket.has_history()) {
    for (StoredVersion& newest : CAIRN_TRY(co_await newest_in_history(context.store, name, 1))) {
      if (newest->is_delete_marker()) co_return Object{name, std::move(newest)};
    }
  }
  co_return no_such_key();
}

Result<void> refuse_delete_marker(const record::Version& version, bool named_by_id) {
  if (!version.is_delete_marker()) return {};
  return named_by_id ? fail(Errc::method_not_allowed, "that version is a delete marker") : no_such_key();
}

Task<Result<record::Version>> put_object(Context& context, ObjectName name, const NewContent& content,
                                         const record::Attributes& attributes, const Conditions& conditions) {
  return retry_on_conflict([&, name] { return try_put(context, name, content, attributes, conditions); });
}

Task<Result<record::Version>> copy_object(Context& context, const Object& source, ObjectName target,
                                          const record::Attributes& attributes,
                                          std::optional<ChecksumAlgorithm> algorithm, const Conditions& conditions) {
  CAIRN_TRY(co_await check_room(context));
  record::Version version;
  record::Content& content = *version.mutable_content() = source.version->content();
  *version.mutable_attributes() = attributes;
  if (algorithm) {
    const bool known = whole_digest(content, *algorithm).has_value();
    const record::Content digested =
        known ? content : CAIRN_TRY(co_await digest(context, source, 0, content.size(), algorithm));
    set_checksum(content, {*algorithm, std::string(*whole_digest(digested, *algorithm))});
  }

  Transaction transaction = CAIRN_TRY(co_await Transaction::begin(context.store, target.bucket));
  transaction.share(content);
  if (source.version->part_count() > 0) {
    PartRun run = CAIRN_TRY(co_await parts_by_index(context.store, source.version.record, 0, kMaxParts));
    for (const record::Content& part : run.parts) transaction.share(part);
    attach_parts(transaction, version, std::move(run.parts), CAIRN_TRY(co_await context.ids.next()));
  }
  // A copy onto itself must not bring back what another writer has replaced meanwhile.
  const BucketId bucket = source.name.bucket.id();
  transaction.batch.require(source.version->died_epoch() == 0
                                ? current_key(bucket, source.name.key)
                                : history_key(bucket, source.name.key, source.version->order()),
                            source.version.revision);
  co_return co_await publish(transaction, target.key, std::move(version), conditions, context.ids);
}

Task<Result<VersionId>> set_object_tags(Context& context, ObjectName name, std::optional<VersionId> id,
                                        const Pairs& tags) {
  co_return co_await retry_on_conflict([&] { return try_set_tags(context, name, id, tags); });
}

Task<Result<Deletion>> delete_object(Context& context, ObjectName name, std::optional<VersionId> id,
                                     std::optional<std::string_view> if_match) {
  const Conditions conditions{.if_match = if_match};
  co_return co_await retry_on_conflict([&] { return try_delete(context, name, id, conditions); });
}

}  // namespace cairn::objects
