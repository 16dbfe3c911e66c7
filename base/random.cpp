#include "base/random.h"

#include <openssl/rand.h>

#include "base/bytes.h"
#include "base/check.h"

namespace cairn {

std::string secure_random_bytes(size_t count) {
  std::string bytes(count, '\0');
  CAIRN_CHECK(RAND_bytes(mutable_bytes_of(bytes).data(), static_cast<int>(count)) == 1);
  return bytes;
}

uint64_t secure_random_number() { return load_big_endian<uint64_t>(secure_random_bytes(sizeof(uint64_t))); }

}  // namespace cairn
