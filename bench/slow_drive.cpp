// A library for LD_PRELOAD that delays each read of a file under $SLOW_FOLDER by $SLOW_MILLISECONDS.
//
// Reads through io_uring cannot be intercepted, so it also hides io_uring, as some containers do.

#include <dlfcn.h>
#include <sys/types.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <string>
#include <string_view>
#include <thread>

struct iovec;
struct io_uring_probe;

namespace {

std::string setting(const char* name) {
  const char* value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

void delay_if_slow(int descriptor) {
  static const std::string folder = setting("SLOW_FOLDER") + "/";
  static const std::chrono::milliseconds delay(std::stoi("0" + setting("SLOW_MILLISECONDS")));
  std::array<char, 4096> path{};
  const ssize_t length = readlink(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), path.data(), path.size());
  if (length > 0 && std::string_view(path.data(), length).starts_with(folder)) std::this_thread::sleep_for(delay);
}

}  // namespace

extern "C" {

io_uring_probe* io_uring_get_probe() { return nullptr; }

ssize_t preadv(int descriptor, const iovec* pieces, int count, off_t offset_bytes) {
  static const auto real = reinterpret_cast<decltype(&preadv)>(dlsym(RTLD_NEXT, "preadv"));
  delay_if_slow(descriptor);
  return real(descriptor, pieces, count, offset_bytes);
}
}
