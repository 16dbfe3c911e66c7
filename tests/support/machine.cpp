#include "tests/support/machine.h"

namespace cairn::test {

void Disk::replace() {
  device.id = DriveId{device.random.next()};
  faults = {};
  drive.erase_everything();
  site.erase_everything();
}

Machine::Machine(size_t disk_count, uint64_t seed) : random(seed) {
  for (size_t i = 0; i < disk_count; ++i) {
    disks.emplace_back(Device{fmt::format("disk {}", i), DriveId{random.next()}, power, random});
  }
}

void Machine::cycle_power() {
  for (Disk& disk : disks) disk.drive.lose_power();
  power.restore();
}

Task<Result<std::unique_ptr<metadata::Mirror>>> Machine::open_mirror(metadata::Mirror::Options options) {
  std::vector<metadata::Site*> sites;
  std::vector<metadata::record::Membership> labels;
  for (Disk& disk : disks) {
    if (disk.faults.offline) continue;
    sites.push_back(&disk.site);
    if (disk.site.label()) labels.push_back(*disk.site.label());
  }
  return metadata::Mirror::open(std::move(sites), std::move(labels), options);
}

}  // namespace cairn::test
