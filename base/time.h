// Times, and the forms in which S3 writes them.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace cairn {

using Instant = std::chrono::steady_clock::time_point;
using Duration = std::chrono::steady_clock::duration;
using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;

inline WallTime from_unix_ms(int64_t milliseconds) { return WallTime(std::chrono::milliseconds(milliseconds)); }
inline int64_t to_unix_ms(WallTime time) { return time.time_since_epoch().count(); }

// 2027-01-02T14:05:09.000Z. Listings and headers must agree, so this too drops the milliseconds.
void append_iso_time(std::string& out, WallTime time);

// Sat, 02 Jan 2027 14:05:09 GMT
std::string http_time(WallTime time);

// 20270102T140509Z
std::string compact_time(WallTime time);

// Takes the three forms of RFC 9110, and a numeric zone in place of GMT.
std::optional<WallTime> parse_http_time(std::string_view text);
std::optional<WallTime> parse_compact_time(std::string_view text);

}  // namespace cairn
