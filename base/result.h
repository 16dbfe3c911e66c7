// Expected failures. Exceptions are for bugs and exhausted memory only, and end the process.
#pragma once

#include <fmt/core.h>

#include <expected>
#include <string>
#include <string_view>
#include <utility>

namespace cairn {

// What a caller may act on. wire/s3_error.cpp gives each its S3 name and HTTP status.
enum class Errc {
  // The machine and the store.
  absent,           // a file or record is known not to exist
  conflict,         // a commit's precondition did not hold, and nothing changed
  corrupt,          // stored bytes fail their checksum or cannot be parsed
  disconnected,     // the other end of a connection is gone
  io,               // the operating system or a device refused
  no_space,         //
  outcome_unknown,  // a commit may or may not have taken effect
  overloaded,       // the request waited too long for its turn
  unavailable,      // too few drives are left for this

  // S3's own.
  access_denied,
  authorization_header_malformed,
  authorization_query_parameters_error,
  bad_digest,
  bad_request,
  bucket_already_exists,
  bucket_not_empty,
  content_sha256_mismatch,
  entity_too_large,
  entity_too_small,
  header_section_too_large,
  illegal_location_constraint,
  illegal_versioning_configuration,
  incomplete_body,
  invalid_access_key_id,
  invalid_argument,
  invalid_bucket_name,
  invalid_digest,
  invalid_part,
  invalid_part_number,
  invalid_part_order,
  invalid_range,
  invalid_request,
  invalid_storage_class,
  invalid_tag,
  invalid_token,
  invalid_uri,
  key_too_long,
  malformed_trailer,
  malformed_xml,
  message_too_long,
  metadata_too_large,
  method_not_allowed,
  missing_content_length,
  no_such_bucket,
  no_such_key,
  no_such_tag_set,
  no_such_upload,
  no_such_version,
  not_implemented,
  precondition_failed,
  request_time_too_skewed,
  request_timeout,
  signature_does_not_match,

  // Administration.
  no_such_user,
  unauthorized,
  user_already_exists,
  user_owns_buckets,
};

struct Error {
  Errc code;
  std::string message;  // says what is wrong, where, and what to do; never holds a secret
};

template <class T>
using Result = std::expected<T, Error>;

template <class... Arguments>
std::unexpected<Error> fail(Errc code, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return std::unexpected(Error{code, fmt::format(format, std::forward<Arguments>(arguments)...)});
}

template <class T>
bool failed_with(const Result<T>& result, Errc code) {
  return !result && result.error().code == code;
}

// The error for an errno value, as "<action>: <the system's words>".
std::unexpected<Error> fail_with_errno(int number, std::string_view action);

namespace detail {

template <class T>
T take_value(Result<T>& result) {
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

}  // namespace detail
}  // namespace cairn

#define CAIRN_TRY_WITH(leave, ...)                                                     \
  ({                                                                                   \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wshadow\""); \
    auto cairn_result = (__VA_ARGS__);                                                 \
    _Pragma("clang diagnostic pop");                                                   \
    if (!cairn_result) [[unlikely]]                                                    \
      leave std::unexpected(std::move(cairn_result.error()));                          \
    ::cairn::detail::take_value(cairn_result);                                         \
  })

// The value of a Result; on an error, the enclosing coroutine returns that error.
#define CAIRN_TRY(...) CAIRN_TRY_WITH(co_return, __VA_ARGS__)

// The same for an ordinary function.
#define CAIRN_TRY_SYNC(...) CAIRN_TRY_WITH(return, __VA_ARGS__)
