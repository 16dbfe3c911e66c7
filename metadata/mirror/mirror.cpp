#include "metadata/mirror/mirror.h"

#include "base/log.h"
#include "metadata/mirror/commit_group.h"

namespace cairn::metadata {
namespace {

constexpr size_t kMaxGroupCommits = 1024;
constexpr size_t kEnoughGroupWrites = 16384;

// A revision is a batch's sequence number and the commit's place in that batch.
Revision revision_of(uint64_t sequence, size_t place) { return sequence * kMaxGroupCommits + place; }

Error read_only_error(std::string_view cause) {
  return {Errc::unavailable, fmt::format("the store is read-only: {}", cause)};
}

}  // namespace

Task<Result<std::unique_ptr<Mirror>>> Mirror::open(std::vector<Site*> sites, std::vector<record::Membership> labels,
                                                   Options options) {
  const bool too_few = sites.size() < options.shape.labels_to_write();
  const bool read_only = options.read_only || too_few;
  auto recovered = CAIRN_TRY(co_await recover(sites, labels, read_only ? OpenMode::read_only : OpenMode::read_write));
  const bool is_new = recovered.generation == 0;
  if (is_new && read_only) co_return fail(Errc::unavailable, "these drives hold no metadata");

  std::unique_ptr<Mirror> mirror(new Mirror(sites, options, std::move(recovered)));
  if (read_only) {
    mirror->become_read_only(options.read_only ? "it was started with --salvage"
                                               : fmt::format("it has {} drives and needs {} to write with parity",
                                                             sites.size(), options.shape.labels_to_write()));
    co_return mirror;
  }
  if (is_new) CAIRN_TRY(co_await mirror->copies_.create_copies());
  CAIRN_TRY(co_await mirror->copies_.begin_generation());
  co_return mirror;
}

Mirror::Mirror(std::span<Site* const> sites, const Options& options, Recovered recovered)
    : copies_(sites, options.shape, std::move(recovered)), cache_(options.row_cache_bytes) {}

Task<Result<Row>> Mirror::get(std::string_view key) {
  if (auto cached = cache_.find(key)) co_return std::move(*cached);
  const uint64_t ticket = cache_.ticket();
  Row row = CAIRN_TRY(co_await copies_.get(key));
  cache_.fill(key, row, ticket);
  co_return row;
}

Task<Result<std::vector<Page>>> Mirror::scan_together(std::span<const Range> ranges, size_t limit) {
  return copies_.scan_together(ranges, limit);
}

Task<Result<Revision>> Mirror::commit(Batch batch) {
  Waiter waiter{batch};
  co_await suspend([&](std::coroutine_handle<> caller) {
    waiter.waker = Waker(caller);
    start_working(&waiter);
  });
  co_return std::move(waiter.outcome);
}

std::optional<Error> Mirror::read_only_cause() const {
  const std::scoped_lock lock(mutex_);
  return read_only_cause_ ? read_only_cause_ : pause_cause_;
}

bool Mirror::is_stuck() const {
  const std::scoped_lock lock(mutex_);
  return read_only_cause_.has_value();
}

Task<Result<void>> Mirror::rearrange(MirrorLayout layout) {
  Rearrangement request{std::move(layout)};
  co_await suspend([&](std::coroutine_handle<> caller) {
    request.waker = Waker(caller);
    {
      const std::scoped_lock lock(mutex_);
      rearrangement_ = &request;
    }
    start_working(nullptr);
  });
  co_return std::move(request.outcome);
}

Task<> Mirror::apply_rearrangement() {
  Rearrangement* request = nullptr;
  std::optional<Error> stuck;
  {
    const std::scoped_lock lock(mutex_);
    request = std::exchange(rearrangement_, nullptr);
    stuck = read_only_cause_;
  }
  if (request == nullptr) co_return;
  // No batch is under way, so after a failure here a later attempt can pick up from the same position.
  request->outcome = stuck ? std::unexpected(*stuck) : co_await copies_.rearrange(request->layout);
  ahead_of_labels_ = false;
  {
    const std::scoped_lock lock(mutex_);
    pause_cause_.reset();
    if (!request->outcome) pause_cause_ = read_only_error(request->outcome.error().message);
  }
  request->waker.wake();
}

void Mirror::start_working(Waiter* waiter) {
  {
    const std::scoped_lock lock(mutex_);
    if (waiter != nullptr) waiting_.push_back(waiter);
    if (std::exchange(working_, true)) return;
  }
  spawn(work());
}

Task<> Mirror::work() {
  while (true) {
    co_await apply_rearrangement();
    const bool mending = !mending_stopped_ && !read_only_cause() && copies_.needs_mending();
    const auto group = next_group(mending);
    if (!group) co_return;
    co_await commit_group(*group);
    for (const Waiter* waiter : *group) waiter->waker.wake();
    if (!mending || read_only_cause()) continue;
    if (const auto mended = co_await copies_.mend(); !mended) become_read_only(mended.error().message);
  }
}

// Nothing, if the mirror has become idle.
std::optional<std::vector<Mirror::Waiter*>> Mirror::next_group(bool mending) {
  const std::scoped_lock lock(mutex_);
  working_ = mending || !waiting_.empty() || rearrangement_ != nullptr;
  if (!working_) return std::nullopt;
  std::vector<Waiter*> group;
  for (size_t writes = 0; !waiting_.empty() && group.size() < kMaxGroupCommits && writes < kEnoughGroupWrites;) {
    group.push_back(waiting_.front());
    waiting_.pop_front();
    writes += group.back()->batch.writes.size();
  }
  return group;
}

Task<> Mirror::commit_group(std::span<Waiter* const> group) {
  if (const auto cause = read_only_cause()) {
    for (Waiter* waiter : group) waiter->outcome = std::unexpected(*cause);
    co_return;
  }
  CommitGroup merged(*this);
  for (size_t i = 0; i < group.size(); ++i) {
    const Revision revision = revision_of(copies_.sequence() + 1, i);
    const auto added = co_await merged.add(group[i]->batch, revision);
    group[i]->outcome = added ? Result<Revision>(revision) : std::unexpected(added.error());
  }
  if (merged.changes().empty()) co_return;

  ahead_of_labels_ = true;
  const auto written = co_await copies_.write(merged.changes());
  if (written) co_return cache_.publish_around(merged.changes(), [this] { copies_.publish(); });

  // A refusal may rest on a write of this group, so it cannot be reported as a conflict either.
  become_read_only(written.error().message);
  for (Waiter* waiter : group) {
    waiter->outcome = fail(waiter->outcome ? Errc::outcome_unknown : Errc::unavailable,
                           "the metadata could not be written: {}", written.error().message);
  }
}

void Mirror::become_read_only(std::string_view cause) {
  log::error("the store is read-only", {{"cause", cause}});
  const std::scoped_lock lock(mutex_);
  read_only_cause_ = read_only_error(cause);
}

}  // namespace cairn::metadata
