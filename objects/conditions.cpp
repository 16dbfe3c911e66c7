#include "objects/conditions.h"

#include <algorithm>

#include "base/text.h"

namespace cairn::objects {
namespace {

enum class Comparison { strong, weak };

bool matches(std::string_view etags, const record::Version& version, Comparison comparison) {
  const std::string etag = etag_of(version);
  return std::ranges::any_of(split_list(etags), [&](std::string_view each) {
    if (comparison == Comparison::weak && each.starts_with("W/")) each.remove_prefix(2);
    return each == "*" || is_etag(each, etag);
  });
}

}  // namespace

Result<Conditions::Verdict> Conditions::for_read(const record::Version& version) const {
  const auto modified = floor<std::chrono::seconds>(from_unix_ms(version.modified_ms()));
  if (if_match ? !matches(*if_match, version, Comparison::strong)
               : if_unmodified_since && modified > *if_unmodified_since) {
    return precondition_failed();
  }
  const bool unchanged = if_none_match ? matches(*if_none_match, version, Comparison::weak)
                                       : if_modified_since && modified <= *if_modified_since;
  return unchanged ? Verdict::not_modified : Verdict::proceed;
}

Result<void> Conditions::for_source(const record::Version& version) const {
  if (CAIRN_TRY_SYNC(for_read(version)) == Verdict::not_modified) return precondition_failed();
  return {};
}

Result<void> Conditions::for_write(const StoredVersion& current) const {
  if (!current.exists()) return if_match ? no_such_key() : Result<void>();
  if (if_match && !matches(*if_match, current.record, Comparison::strong)) return precondition_failed();
  if (if_none_match && matches(*if_none_match, current.record, Comparison::weak)) return precondition_failed();
  return {};
}

std::unexpected<Error> precondition_failed() {
  return fail(Errc::precondition_failed, "At least one of the pre-conditions you specified did not hold");
}

std::unexpected<Error> no_such_key() { return fail(Errc::no_such_key, "The specified key does not exist."); }

}  // namespace cairn::objects
