// Assertions that stay on in release builds: a broken invariant must stop the process before it damages data.
#pragma once

namespace cairn {

[[noreturn]] void check_failed(const char* condition, const char* file, int line);

}  // namespace cairn

#define CAIRN_CHECK(...)                                        \
  (__builtin_expect(static_cast<bool>(__VA_ARGS__), 1) ? void() \
                                                       : ::cairn::check_failed(#__VA_ARGS__, __FILE__, __LINE__))
