#include "wire/s3/uri.h"

#include <algorithm>
#include <boost/url/encode.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "base/text.h"

namespace cairn::wire {
namespace {

namespace urls = boost::urls;

Result<std::string> decoded(std::string_view text, bool plus_is_space) {
  if (!text.contains('%') && !text.contains('+')) return std::string(text);
  const auto checked = urls::make_pct_string_view(text);
  if (!checked) return fail(Errc::invalid_uri, "a % must be followed by two hexadecimal digits; write % itself as %25");
  urls::encoding_opts options;
  options.space_as_plus = plus_is_space;
  return checked->decode(options);
}

}  // namespace

void append_uri_encoded(std::string& out, std::string_view text, Slash slash) {
  static constexpr auto kUnreservedAndSlash = urls::unreserved_chars + "/";
  const auto& plain = slash == Slash::keep ? kUnreservedAndSlash : urls::unreserved_chars;
  if (urls::grammar::find_if_not(text.begin(), text.end(), plain) == text.end()) {
    out += text;
  } else {
    urls::encode(text, plain, {}, urls::string_token::append_to(out));
  }
}

std::string uri_encoded(std::string_view text, Slash slash) {
  std::string out;
  append_uri_encoded(out, text, slash);
  return out;
}

Result<std::string> uri_decoded(std::string_view text) { return decoded(text, /*plus_is_space=*/false); }

Result<Query> Query::parse(std::string_view text) {
  Query query;
  while (!text.empty()) {
    std::string_view pair = take_until(text, '&');
    if (pair.empty()) continue;
    if (query.parameters.size() == kMaxParameters) {
      return fail(Errc::invalid_uri, "the query has more than {} parameters", kMaxParameters);
    }
    Parameter& parameter = query.parameters.emplace_back();
    parameter.name = CAIRN_TRY_SYNC(decoded(take_until(pair, '='), /*plus_is_space=*/true));
    parameter.value = CAIRN_TRY_SYNC(decoded(pair, /*plus_is_space=*/true));
  }
  return query;
}

std::optional<std::string_view> Query::find(std::string_view name) const {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  if (found == parameters.end()) return std::nullopt;
  return found->value;
}

Result<Uri> Uri::parse(std::string_view target) {
  if (!target.starts_with('/')) return fail(Errc::invalid_uri, "the request's target must begin with a slash");
  Uri uri;
  uri.raw_path = take_until(target, '?');
  uri.path = CAIRN_TRY_SYNC(uri_decoded(uri.raw_path));
  uri.query = CAIRN_TRY_SYNC(Query::parse(target));
  return uri;
}

}  // namespace cairn::wire
