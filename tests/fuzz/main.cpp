#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/file.h"
#include "tests/fuzz/targets.h"

namespace cairn::fuzz {
namespace {

namespace fs = std::filesystem;

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
};

constexpr auto kTargets = std::to_array<Target>({
    {"aws_chunked", aws_chunked},
    {"aws_file", aws_file},
    {"byte_range", byte_range},
    {"claims", claims},
    {"encodings", encodings},
    {"http", http},
    {"label", label},
    {"settings", settings},
    {"times", times},
    {"units", units},
    {"uri", uri},
    {"version_id", version_id},
    {"xml", xml},
});

const Target* chosen = nullptr;

// libFuzzer leaves arguments that begin with two hyphens alone.
void choose_target(std::span<char*> arguments) {
  for (const Target& target : kTargets) {
    for (const char* argument : arguments) {
      if (argument == fmt::format("--target={}", target.name)) chosen = &target;
    }
  }
  if (chosen != nullptr) return;
  fmt::print(stderr, "choose one of:\n");
  for (const Target& target : kTargets) fmt::print(stderr, "  --target={}\n", target.name);
  std::_Exit(2);
}

struct ScratchFolder {
  ScratchFolder() { CAIRN_CHECK(mkdtemp(path.data()) != nullptr); }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() { fs::remove_all(path); }

  std::string path = fs::temp_directory_path() / "cairn-fuzz-XXXXXX";
};

}  // namespace

fs::path scratch_file(std::string_view name, std::string_view content) {
  static const ScratchFolder folder;
  const fs::path path = fs::path(folder.path) / name;
  fs::remove(path);  // ext4 would flush a file that was truncated instead
  CAIRN_CHECK(File::open(path, O_WRONLY | O_CREAT).value().write_at(0, bytes_of(content)));
  return path;
}

}  // namespace cairn::fuzz

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer declares these.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  cairn::fuzz::choose_target({*arguments, static_cast<size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  cairn::fuzz::chosen->run(cairn::text_of({data, size}));
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
