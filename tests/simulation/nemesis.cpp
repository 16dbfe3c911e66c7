#include "tests/simulation/nemesis.h"

#include <algorithm>

namespace cairn::simulation {

using namespace std::chrono_literals;
using test::Disk;

struct Nemesis::Fault {
  enum class When { running, stopped, always };
  enum class Where { victim, any_disk, every_disk, store };

  // Copies that fail anywhere can leave the metadata on victims alone, so no run has both of the last two.
  enum class Metadata { spared, lost, failing_anywhere };

  struct Target {
    Disk& disk;
    test::Random& random;
    test::Server* server;
  };

  std::string_view name;
  When when;
  Where where;
  Metadata metadata;
  void (*inflict)(Target);
};

namespace {

using Fault = Nemesis::Fault;
using Target = Fault::Target;
using Space = test::Faults::Space;
using enum Fault::When;
using enum Fault::Where;
using enum Fault::Metadata;

double rate(test::Random& random) { return random.chance(0.3) ? 1 : 0.1; }

void rot_here_and_there(Target at) {
  for (const auto& [shard, file] : at.disk.drive.files()) file->flip_bit_anywhere(at.random);
}

void rot_throughout(Target at) {
  for (const auto& [shard, file] : at.disk.drive.files()) file->flip_bit_in_each_block(at.random);
}

void fail_metadata_writes(Target at) { at.disk.faults.metadata_write_errors = rate(at.random); }

constexpr auto kRepertoire = std::to_array<Fault>({
    {"rots here and there", always, victim, spared, rot_here_and_there},
    {"rots throughout", always, victim, spared, rot_throughout},
    {"fails reads", always, victim, spared, [](Target at) { at.disk.faults.read_errors = rate(at.random); }},
    {"misdirects writes", always, victim, spared, [](Target at) { at.disk.faults.misdirected_writes = 0.2; }},
    {"fails writes", always, any_disk, spared, [](Target at) { at.disk.faults.write_errors = rate(at.random); }},
    {"is slow", always, any_disk, spared, [](Target at) { at.disk.faults.extra_latency = at.random.up_to(10ms); }},
    {"is full", always, any_disk, spared, [](Target at) { at.disk.faults.space = Space::none; }},
    {"is nearly full", always, every_disk, spared, [](Target at) { at.disk.faults.space = Space::only_reserve; }},
    {"fails labels", always, any_disk, spared, [](Target at) { at.disk.faults.label_write_errors = rate(at.random); }},
    {"loses answers", running, store, spared, [](Target at) { at.server->store().set_chance_of_unknown_outcome(0.1); }},
    {"goes offline", always, victim, lost, [](Target at) { at.disk.faults.offline = true; }},
    {"is emptied", stopped, victim, lost, [](Target at) { at.disk.replace(); }},
    {"loses its last batches", stopped, victim, lost,
     [](Target at) { at.disk.site.drop_last_writes(at.random.between(1, 1U << at.random.below(8))); }},
    {"fails metadata reads", always, victim, lost, [](Target at) { at.disk.faults.metadata_read_errors = 0.05; }},
    {"fails metadata writes", always, victim, lost, fail_metadata_writes},
    {"fails metadata writes", always, any_disk, failing_anywhere, fail_metadata_writes},
    {"fails metadata writes", running, every_disk, failing_anywhere, fail_metadata_writes},
});

}  // namespace

Nemesis::Nemesis(test::Machine& machine, History& history, size_t victims)
    : machine_(machine), history_(history), victims_(victims), metadata_fails_anywhere_(machine.random.chance(0.25)) {
  for (Disk& disk : machine.disks) {
    disks_.push_back(&disk);
    std::swap(disks_.back(), machine.random.pick(disks_));
  }
  for (const Fault& fault : kRepertoire) {
    if (fault.metadata == (metadata_fails_anywhere_ ? lost : failing_anywhere) || machine.random.chance(0.4)) continue;
    if (fault.when != stopped) while_running_.push_back(&fault);
    if (fault.when != running) while_stopped_.push_back(&fault);
  }
}

void Nemesis::strike_while_running(test::Server& server) {
  if (machine_.random.chance(0.7)) {
    strike(while_running_, &server);
    return;
  }
  history_.note("every fault ends");
  for (Disk& disk : machine_.disks) disk.faults = {};
  server.store().set_chance_of_unknown_outcome(0);
}

void Nemesis::strike_while_stopped() {
  for (Disk& disk : machine_.disks) {
    if (disk.faults.offline && machine_.random.chance(0.5)) continue;
    disk.faults = {};
  }
  while (machine_.random.chance(0.65)) strike(while_stopped_, nullptr);
}

bool Nemesis::may_prevent_start() const {
  const auto fails_labels = [](const Disk* disk) { return disk->faults.label_write_errors > 0; };
  const auto fails_copies = [](const Disk* disk) { return disk->faults.metadata_write_errors > 0; };
  return std::ranges::any_of(disks_, fails_labels) ||
         (metadata_fails_anywhere_ && std::ranges::any_of(disks_, fails_copies));
}

void Nemesis::finish() {
  history_.note("every fault ends, and the victims lose all their shards");
  for (Disk& disk : machine_.disks) disk.faults = {};
  for (Disk* disk : std::span(disks_).first(victims_)) {
    if (metadata_fails_anywhere_ || machine_.random.chance(0.5)) {
      rot_throughout({*disk, machine_.random, nullptr});
    } else {
      disk->replace();
    }
  }
}

void Nemesis::strike(const std::vector<const Fault*>& faults, test::Server* server) {
  if (faults.empty()) return;
  const Fault& fault = *machine_.random.pick(faults);
  std::span<Disk*> struck = disks_;
  if (fault.where != every_disk) {
    struck = struck.subspan(machine_.random.below(fault.where == victim ? victims_ : disks_.size()), 1);
  }
  for (Disk* disk : struck) {
    history_.note(fmt::format("{} {}", fault.where == store ? "the store" : disk->device.name, fault.name));
    fault.inflict({*disk, machine_.random, server});
  }
}

}  // namespace cairn::simulation
