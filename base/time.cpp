#include "base/time.h"

#include <fmt/core.h>

#include <array>
#include <ctime>

#include "base/text.h"

namespace cairn {
namespace {

namespace chrono = std::chrono;

struct Civil {
  explicit Civil(WallTime time) {
    const auto midnight = floor<chrono::days>(time);
    const chrono::year_month_day date(midnight);
    const chrono::hh_mm_ss clock(floor<chrono::seconds>(time - midnight));
    year = static_cast<int>(date.year());
    month = static_cast<unsigned>(date.month());
    day = static_cast<unsigned>(date.day());
    weekday = chrono::weekday(midnight).c_encoding();
    hour = clock.hours().count();
    minute = clock.minutes().count();
    second = clock.seconds().count();
  }

  unsigned year, month, day, weekday, hour, minute, second;
};

void put_two_digits(char* at, unsigned value) {
  at[0] = static_cast<char>('0' + value / 10 % 10);
  at[1] = static_cast<char>('0' + value % 10);
}

}  // namespace

// By hand, because a listing writes a thousand of these.
void append_iso_time(std::string& out, WallTime time) {
  const Civil civil(time);
  auto text = std::to_array("0000-00-00T00:00:00.000Z");
  put_two_digits(text.data(), civil.year / 100);
  put_two_digits(&text[2], civil.year);
  put_two_digits(&text[5], civil.month);
  put_two_digits(&text[8], civil.day);
  put_two_digits(&text[11], civil.hour);
  put_two_digits(&text[14], civil.minute);
  put_two_digits(&text[17], civil.second);
  out.append(text.data(), text.size() - 1);
}

std::string http_time(WallTime time) {
  constexpr std::string_view kWeekdays = "SunMonTueWedThuFriSat";
  constexpr std::string_view kMonths = "JanFebMarAprMayJunJulAugSepOctNovDec";
  const Civil civil(time);
  std::string text = "Sun, 00 Jan 0000 00:00:00 GMT";
  kWeekdays.copy(text.data(), 3, civil.weekday * 3UL);
  put_two_digits(&text[5], civil.day);
  kMonths.copy(&text[8], 3, (civil.month - 1) * 3UL);
  put_two_digits(&text[12], civil.year / 100);
  put_two_digits(&text[14], civil.year);
  put_two_digits(&text[17], civil.hour);
  put_two_digits(&text[20], civil.minute);
  put_two_digits(&text[23], civil.second);
  return text;
}

std::string compact_time(WallTime time) {
  const Civil civil(time);
  return fmt::format("{:04}{:02}{:02}T{:02}{:02}{:02}Z", civil.year, civil.month, civil.day, civil.hour, civil.minute,
                     civil.second);
}

std::optional<WallTime> parse_http_time(std::string_view text) {
  const std::string terminated(text);
  for (const char* form :
       {"%a, %d %b %Y %T GMT", "%a, %d %b %Y %T UTC", "%a, %d %b %Y %T %z", "%A, %d-%b-%y %T GMT", "%a %b %d %T %Y"}) {
    std::tm fields{};
    const char* end = strptime(terminated.c_str(), form, &fields);
    if (end == nullptr || *end != '\0') continue;
    const chrono::seconds zone(fields.tm_gmtoff);
    return WallTime(chrono::seconds(timegm(&fields)) - zone);
  }
  return std::nullopt;
}

std::optional<WallTime> parse_compact_time(std::string_view text) {
  if (text.size() != 16 || text[8] != 'T' || text[15] != 'Z') return std::nullopt;
  const auto date = parse_number<unsigned>(text.substr(0, 8));
  const auto clock = parse_number<unsigned>(text.substr(9, 6));
  if (!date || !clock) return std::nullopt;
  const chrono::year_month_day day(chrono::year(static_cast<int>(*date / 10000)), chrono::month(*date / 100 % 100),
                                   chrono::day(*date % 100));
  if (!day.ok() || *clock / 10000 > 23 || *clock / 100 % 100 > 59 || *clock % 100 > 60) return std::nullopt;
  return chrono::sys_days(day) + chrono::hours(*clock / 10000) + chrono::minutes(*clock / 100 % 100) +
         chrono::seconds(*clock % 100);
}

}  // namespace cairn
