// Counts, sizes and durations as people write them. Units take any letter case, and a space before them. A mistake is
// Errc::invalid_argument, with a message that quotes the text. For any thread.
#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

#include "base/result.h"

namespace cairn::config {

// Decimal digits, for a number from `least` to `most`.
Result<uint64_t> parse_count(std::string_view text, uint64_t least, uint64_t most);

// Such as "4096", "2GB", "2 GiB" or "1.5g". kB to PB are powers of 1000. KiB to PiB and Ki to Pi are powers of 1024,
// and so is a lone letter, as it is for dd, Docker and systemd. Rounds down to a byte.
Result<uint64_t> parse_bytes(std::string_view text);

// Such as "250ms", "72h", "3 days" or "1h30m"; only "0" may lack a unit. A year is 365 days, and there are no months.
// Rounds down to a millisecond. At most 200 years, so that it can be added to a clock that counts nanoseconds.
Result<std::chrono::milliseconds> parse_duration(std::string_view text);

}  // namespace cairn::config
