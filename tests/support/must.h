// For the steps of a test that are not what it is about.
#pragma once

#include <source_location>
#include <stdexcept>

#include "base/result.h"

namespace cairn::test {

// The value of `result`. An error ends the test, so do not call it within a coroutine.
template <class T>
T must(Result<T> result, std::source_location where = std::source_location::current()) {
  if (result) return detail::take_value(result);
  throw std::runtime_error(fmt::format("{}:{}: {}", where.file_name(), where.line(), result.error().message));
}

}  // namespace cairn::test
