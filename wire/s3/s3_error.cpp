#include "wire/s3/s3_error.h"

#include <algorithm>
#include <array>

namespace cairn::wire {
namespace {

// Any other code is the server's own fault.
constexpr S3Error kInternalError{500, "InternalError"};

constexpr auto kErrors = std::to_array<std::pair<Errc, S3Error>>({
    {Errc::no_space, {507, "InsufficientStorage"}},
    {Errc::overloaded, {503, "SlowDown"}},
    {Errc::unavailable, {503, "ServiceUnavailable"}},
    {Errc::access_denied, {403, "AccessDenied"}},
    {Errc::authorization_header_malformed, {400, "AuthorizationHeaderMalformed"}},
    {Errc::authorization_query_parameters_error, {400, "AuthorizationQueryParametersError"}},
    {Errc::bad_digest, {400, "BadDigest"}},
    {Errc::bad_request, {400, "BadRequest"}},
    {Errc::bucket_already_exists, {409, "BucketAlreadyExists"}},
    {Errc::bucket_not_empty, {409, "BucketNotEmpty"}},
    {Errc::content_sha256_mismatch, {400, "XAmzContentSHA256Mismatch"}},
    {Errc::entity_too_large, {400, "EntityTooLarge"}},
    {Errc::entity_too_small, {400, "EntityTooSmall"}},
    {Errc::header_section_too_large, {400, "RequestHeaderSectionTooLarge"}},
    {Errc::illegal_location_constraint, {400, "IllegalLocationConstraintException"}},
    {Errc::illegal_versioning_configuration, {400, "IllegalVersioningConfigurationException"}},
    {Errc::incomplete_body, {400, "IncompleteBody"}},
    {Errc::invalid_access_key_id, {403, "InvalidAccessKeyId"}},
    {Errc::invalid_argument, {400, "InvalidArgument"}},
    {Errc::invalid_bucket_name, {400, "InvalidBucketName"}},
    {Errc::invalid_digest, {400, "InvalidDigest"}},
    {Errc::invalid_part, {400, "InvalidPart"}},
    {Errc::invalid_part_number, {416, "InvalidPartNumber"}},
    {Errc::invalid_part_order, {400, "InvalidPartOrder"}},
    {Errc::invalid_range, {416, "InvalidRange"}},
    {Errc::invalid_request, {400, "InvalidRequest"}},
    {Errc::invalid_storage_class, {400, "InvalidStorageClass"}},
    {Errc::invalid_tag, {400, "InvalidTag"}},
    {Errc::invalid_token, {400, "InvalidToken"}},
    {Errc::invalid_uri, {400, "InvalidURI"}},
    {Errc::key_too_long, {400, "KeyTooLongError"}},
    {Errc::malformed_trailer, {400, "MalformedTrailerError"}},
    {Errc::malformed_xml, {400, "MalformedXML"}},
    {Errc::message_too_long, {400, "MaxMessageLengthExceeded"}},
    {Errc::metadata_too_large, {400, "MetadataTooLarge"}},
    {Errc::method_not_allowed, {405, "MethodNotAllowed"}},
    {Errc::missing_content_length, {411, "MissingContentLength"}},
    {Errc::no_such_bucket, {404, "NoSuchBucket"}},
    {Errc::no_such_key, {404, "NoSuchKey"}},
    {Errc::no_such_tag_set, {404, "NoSuchTagSet"}},
    {Errc::no_such_upload, {404, "NoSuchUpload"}},
    {Errc::no_such_version, {404, "NoSuchVersion"}},
    {Errc::not_implemented, {501, "NotImplemented"}},
    {Errc::precondition_failed, {412, "PreconditionFailed"}},
    {Errc::request_time_too_skewed, {403, "RequestTimeTooSkewed"}},
    {Errc::request_timeout, {400, "RequestTimeout"}},
    {Errc::signature_does_not_match, {403, "SignatureDoesNotMatch"}},
    {Errc::no_such_user, {404, "NoSuchEntity"}},
    {Errc::unauthorized, {401, "Unauthorized"}},
    {Errc::user_already_exists, {409, "EntityAlreadyExists"}},
    {Errc::user_owns_buckets, {409, "DeleteConflict"}},
});

// A message may quote what a client sent, and must still be XML that the client can parse.
std::string printable(std::string_view message) {
  std::string text(message);
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, '?');
  return text;
}

}  // namespace

S3Error s3_error_for(Errc code) {
  const auto* found = std::ranges::find(kErrors, code, &std::pair<Errc, S3Error>::first);
  return found == kErrors.end() ? kInternalError : found->second;
}

XmlWriter error_document(std::string_view name, std::string_view message, std::string_view request_id) {
  XmlWriter xml("Error", XmlWriter::Namespace::none);
  xml.add("Code", name).add("Message", printable(message)).add("RequestId", request_id);
  return xml;
}

}  // namespace cairn::wire
