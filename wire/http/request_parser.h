// Beast's HTTP/1.1 parser behind a small interface, so that only one file compiles it.
#pragma once

#include <memory>

#include "base/bytes.h"
#include "base/result.h"
#include "wire/http/request.h"

namespace cairn::wire {

// The request line and the headers together.
inline constexpr size_t kMaxHeadBytes = 32_KiB;
inline constexpr size_t kMaxHeaders = 512;

class RequestParser {
 public:
  struct Progress {
    size_t consumed_bytes;
    size_t produced_bytes;
  };

  RequestParser();
  ~RequestParser();

  // Parses the next request's head, all of which is in `head`. The views in `request` last until the next call.
  Result<void> parse_head(std::string_view head, Request& request);

  // These describe that request.
  bool keep_alive() const;
  bool chunked() const;
  std::optional<uint64_t> content_length() const;

  // Decodes as much of a chunked body as `input` holds and `into` takes. Trailers are dropped: no signature covers
  // them.
  Result<Progress> parse_chunks(std::string_view input, MutableBytes into);
  bool done() const;

 private:
  class Beast;
  struct State;
  std::unique_ptr<State> state_;
};

// Such as "Not Found".
std::string_view reason_phrase(int status);

}  // namespace cairn::wire
