// A simulated disk's label and its copies of the metadata.
#pragma once

#include "tests/support/simulated_engine.h"

namespace cairn::test {

class SimulatedSite final : public metadata::Site {
 public:
  using Membership = metadata::record::Membership;

  explicit SimulatedSite(Device& device) : device_(device) {}

  DriveId drive() const override { return device_.id; }
  std::string name() const override { return device_.name; }
  Task<Result<std::shared_ptr<metadata::Engine>>> open_copy(uint64_t number, metadata::OpenMode mode) override;
  Task<Result<void>> remove_copies_except(std::optional<uint64_t> number) override;
  Task<Result<void>> write_label(const Membership& membership) override;

  // These are for while no copy is open. A shortened copy opens without complaint.
  void drop_last_writes(size_t count);
  void erase_everything();

  const std::optional<Membership>& label() const { return label_; }
  size_t copies() const { return logs_.size(); }

 private:
  Device& device_;
  std::optional<Membership> label_ = Membership();  // as formatting leaves it
  std::map<uint64_t, std::shared_ptr<SimulatedEngine::Log>> logs_;
};

}  // namespace cairn::test
