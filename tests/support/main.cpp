// Runs tests that inject faults, which would fill the log. Set CAIRN_TEST_LOG to a level to see it.
#include <gtest/gtest.h>
#include <malloc.h>

#include <cstdlib>

#include "base/bytes.h"
#include "base/log.h"

// NOLINTBEGIN(concurrency-mt-unsafe): there is one thread so far.
int main(int argc, char** argv) {
  const char* level = std::getenv("CAIRN_TEST_LOG");
  cairn::log::set_level(level != nullptr ? level : "off");

  // Faulting in fresh pages for each simulated drive would cost more than the tests do.
  using cairn::operator""_MiB;
  mallopt(M_MMAP_THRESHOLD, 32_MiB);
  mallopt(M_TRIM_THRESHOLD, 512_MiB);

  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
// NOLINTEND(concurrency-mt-unsafe)
