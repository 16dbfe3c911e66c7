#include "config/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <span>

#include "base/text.h"

namespace cairn::config {
namespace {

using Wide = unsigned __int128;

struct Unit {
  uint64_t scale;
  std::array<std::string_view, 5> names;
};

constexpr std::array kSizeUnits{
    Unit{1, {"b", "byte", "bytes"}},
    Unit{1'000, {"kb"}},
    Unit{1'000'000, {"mb"}},
    Unit{1'000'000'000, {"gb"}},
    Unit{1'000'000'000'000, {"tb"}},
    Unit{1'000'000'000'000'000, {"pb"}},
    Unit{1ULL << 10, {"k", "ki", "kib"}},
    Unit{1ULL << 20, {"m", "mi", "mib"}},
    Unit{1ULL << 30, {"g", "gi", "gib"}},
    Unit{1ULL << 40, {"t", "ti", "tib"}},
    Unit{1ULL << 50, {"p", "pi", "pib"}},
};

constexpr uint64_t kDayMs = 86'400'000;
constexpr uint64_t kMaxDurationMs = kDayMs * 365 * 200;

constexpr std::array kDurationUnits{
    Unit{1, {"ms", "msec", "millisecond", "milliseconds"}},
    Unit{1'000, {"s", "sec", "secs", "second", "seconds"}},
    Unit{60'000, {"m", "min", "mins", "minute", "minutes"}},
    Unit{3'600'000, {"h", "hr", "hrs", "hour", "hours"}},
    Unit{kDayMs, {"d", "day", "days"}},
    Unit{kDayMs * 7, {"w", "week", "weeks"}},
    Unit{kDayMs * 365, {"y", "yr", "yrs", "year", "years"}},
};

// A number and its unit as written: "1.5 GB" is {"1", "5", "GB"}.
struct Term {
  std::string_view whole;
  std::string_view fraction;
  std::string_view unit;
};

// Removes and returns the leading characters of one class, such as std::isdigit's.
std::string_view take_while(std::string_view& text, int (*in_class)(int)) {
  const size_t length = std::ranges::find_if_not(text, [&](unsigned char c) { return in_class(c); }) - text.begin();
  const std::string_view taken = text.substr(0, length);
  text.remove_prefix(length);
  return taken;
}

Term take_term(std::string_view& text) {
  Term term;
  take_while(text, std::isspace);
  term.whole = take_while(text, std::isdigit);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    term.fraction = take_while(text, std::isdigit);
  }
  take_while(text, std::isspace);
  term.unit = take_while(text, std::isalpha);
  take_while(text, std::isspace);
  return term;
}

std::optional<uint64_t> scale_of(std::string_view name, std::span<const Unit> units) {
  if (name.empty()) return std::nullopt;
  for (const Unit& unit : units) {
    if (std::ranges::any_of(unit.names, [&](auto known) { return equal_ignoring_case(name, known); }))
      return unit.scale;
  }
  return std::nullopt;
}

// Exact, which floating point would not be. A result above UINT64_MAX only means too large.
Wide value_of(const Term& term, uint64_t scale) {
  Wide whole = 0;
  for (const char digit : term.whole) whole = std::min(whole * 10 + (digit - '0'), Wide{UINT64_MAX} + 1);
  Wide part = 0;
  for (size_t i = term.fraction.size(); i-- > 0;) part = (part + Wide{scale} * (term.fraction[i] - '0')) / 10;
  return whole * scale + part;
}

}  // namespace

Result<uint64_t> parse_count(std::string_view text, uint64_t least, uint64_t most) {
  const auto count = parse_number<uint64_t>(text);
  if (!count || *count < least || *count > most) {
    return fail(Errc::invalid_argument, "{:?} is not a whole number from {} to {}, in plain digits", text, least, most);
  }
  return *count;
}

Result<uint64_t> parse_bytes(std::string_view text) {
  std::string_view rest = text;
  const Term term = take_term(rest);
  const auto scale = scale_of(term.unit.empty() ? "b" : term.unit, kSizeUnits);
  const bool splits_a_byte = scale == 1 && !term.fraction.empty();
  if (term.whole.empty() || !scale || splits_a_byte || !rest.empty()) {
    return fail(Errc::invalid_argument, "{:?} is not a size; write one such as 4096, 512MiB or 1.5GB", text);
  }
  const Wide bytes = value_of(term, *scale);
  if (bytes > UINT64_MAX) return fail(Errc::invalid_argument, "{:?} is too large; a size is under 16384PiB", text);
  return static_cast<uint64_t>(bytes);
}

Result<std::chrono::milliseconds> parse_duration(std::string_view text) {
  if (text == "0") return std::chrono::milliseconds(0);
  std::string_view rest = text;
  Wide total_ms = 0;
  do {
    const Term term = take_term(rest);
    const auto scale = scale_of(term.unit, kDurationUnits);
    if (term.whole.empty() || !scale) {
      return fail(Errc::invalid_argument,
                  "{:?} is not a duration; write a number and a unit (ms, s, m, h, d, w or y), such as 90s or 1h30m",
                  text);
    }
    if (term.unit == "M") {
      return fail(Errc::invalid_argument, "{:?} could mean minutes or months; write min, or a number of days", text);
    }
    total_ms += value_of(term, *scale);
    if (total_ms > kMaxDurationMs) return fail(Errc::invalid_argument, "{:?} is longer than 200 years", text);
  } while (!rest.empty());
  return std::chrono::milliseconds(static_cast<int64_t>(total_ms));
}

}  // namespace cairn::config
