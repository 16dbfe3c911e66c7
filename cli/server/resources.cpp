#include "cli/server/resources.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "base/file.h"
#include "base/text.h"

namespace cairn::cli {
namespace {

namespace fs = std::filesystem;

// Calls `visit` with the text of a cgroup v2 file of this process's group and of each group above it.
template <class Visit>
void for_each_limit(std::string_view file, Visit visit) {
  for (const std::string groups = read_file("/proc/self/cgroup", 4_KiB).value_or("");
       const std::string_view line : split_list(groups, '\n')) {
    if (!line.starts_with("0::/")) continue;
    for (fs::path group = line.substr(4);; group = group.parent_path()) {
      if (const auto text = read_file("/sys/fs/cgroup" / group / file, 64)) visit(trim(*text));
      if (group.empty()) break;
    }
  }
}

}  // namespace

Machine Machine::of_this_process() {
  cpu_set_t cpus{};
  sched_getaffinity(0, sizeof cpus, &cpus);
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);

  Machine machine{.cores = static_cast<size_t>(std::max(CPU_COUNT(&cpus), 1)),
                  .memory_bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
                  .descriptors = files.rlim_cur};
  for_each_limit("memory.max", [&](std::string_view text) {
    machine.memory_bytes = std::min(machine.memory_bytes, parse_number<uint64_t>(text).value_or(machine.memory_bytes));
  });
  for_each_limit("cpu.max", [&](std::string_view text) {
    const auto quota = parse_number<uint64_t>(take_until(text, ' '));
    const auto period = parse_number<uint64_t>(text);
    if (quota && period) machine.cores = std::min(machine.cores, divide_up(*quota, *period));
  });
  return machine;
}

Resources Resources::divide(const Machine& machine, const config::Settings& settings) {
  const size_t loops = settings.threads.value_or(machine.cores);
  const uint64_t cache_bytes = std::min(settings.cache_bytes.value_or(machine.memory_bytes / 4), machine.memory_bytes);
  return {
      .event_loops = loops,
      .buffer_bytes_per_loop = std::clamp(machine.memory_bytes / 4 / loops, 32_MiB, 128_MiB),
      .read_cache_bytes = cache_bytes - cache_bytes / 8,
      .metadata_cache_bytes = std::max(cache_bytes / 8, 16_MiB),
      .connections = std::min(settings.limits.connections, machine.descriptors / 2),
      .open_shards = std::min<size_t>(machine.descriptors / 4, 65536),
  };
}

}  // namespace cairn::cli
