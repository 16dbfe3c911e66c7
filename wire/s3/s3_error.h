// Errors as S3 sends them.
#pragma once

#include <string_view>

#include "base/result.h"
#include "wire/s3/xml_writer.h"

namespace cairn::wire {

struct S3Error {
  int status;
  std::string_view name;
};

S3Error s3_error_for(Errc code);

// An <Error> that is still open, for the details that some errors carry.
XmlWriter error_document(std::string_view name, std::string_view message, std::string_view request_id);

}  // namespace cairn::wire
