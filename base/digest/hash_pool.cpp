#include "base/digest/hash_pool.h"

#include <algorithm>

#include "base/digest/md5.h"
#include "base/digest/sha256_lanes.h"

namespace cairn {
namespace {

// Below this, hashing costs less than the trip to another thread.
constexpr size_t kLeastPooledBytes = 16_KiB;

// How far the lanes advance before a waiting stream may join them.
constexpr size_t kStepBytes = 64_KiB;

constexpr std::chrono::milliseconds kMaxWaitForCompany{20};

// One thread's lanes hash about as fast as this many loops receive.
constexpr size_t kLoopsPerThread = 4;

}  // namespace

HashPools::HashPools(size_t event_loops)
    : md5(kMd5, divide_up(event_loops, kLoopsPerThread)),
      sha256(kSha256, sha256_has_vector_lanes() ? divide_up(event_loops, kLoopsPerThread) : event_loops) {}

HashPool::HashPool(const BlockHash& hash, size_t threads) : hash_(hash) {
  const std::scoped_lock lock(mutex_);
  for (size_t i = 0; i < threads; ++i) threads_.emplace_back([this] { work(); });
}

HashPool::~HashPool() {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  work_arrived_.notify_all();
}

// Owns the state and the bytes, because a failed upload drops its stream without waiting.
Task<> HashPool::compress(std::shared_ptr<HashState> state, Slice blocks) {
  if (threads_.empty()) co_return hash_.compress_alone(*state, blocks.bytes);
  Job job{state.get(), blocks.bytes, std::chrono::steady_clock::now() + kMaxWaitForCompany};
  co_await suspend([&](std::coroutine_handle<> caller) {
    job.waker = Waker(caller);
    {
      const std::scoped_lock lock(mutex_);
      jobs_.push_back(&job);
    }
    work_arrived_.notify_one();
  });
}

void HashPool::hurry(const HashState& state) {
  {
    const std::scoped_lock lock(mutex_);
    const auto job = std::ranges::find(jobs_, &state, &Job::state);
    if (job != jobs_.end()) (*job)->due = Instant::min();
  }
  work_arrived_.notify_all();
}

void HashPool::work() {
  std::vector<Job*> mine;
  std::vector<HashLane> lanes;
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    claim_jobs(mine);
    if (mine.empty()) {
      ++idle_threads_;
      work_arrived_.wait(lock);
      --idle_threads_;
      continue;
    }
    if (const Instant start = start_time(mine); start > std::chrono::steady_clock::now()) {
      work_arrived_.wait_until(lock, start);
      continue;
    }
    lock.unlock();
    size_t step_bytes = kStepBytes;
    lanes.clear();
    for (const Job* job : mine) {
      lanes.push_back({job->state, job->rest.data()});
      step_bytes = std::min(step_bytes, job->rest.size());
    }
    hash_.compress(lanes, step_bytes / kHashBlockBytes);
    for (Job* job : mine) job->rest = job->rest.subspan(step_bytes);
    lock.lock();
    retire_finished(mine);
  }
}

// A stream is fastest alone, so streams share a thread only when no other is idle.
void HashPool::claim_jobs(std::vector<Job*>& mine) {
  for (auto job = jobs_.begin(); job != jobs_.end() && mine.size() < kMaxHashLanes; ++job) {
    const auto same_stream = [&](const Job* other) { return other->state == (*job)->state; };
    if ((*job)->running || std::any_of(jobs_.begin(), job, same_stream)) continue;
    if (!mine.empty() && idle_threads_ > 0) return work_arrived_.notify_one();
    (*job)->running = true;
    mine.push_back(*job);
  }
}

Instant HashPool::start_time(std::span<Job* const> mine) const {
  if (mine.size() >= std::min(kMaxHashLanes, streams_ / threads_.size())) return Instant::min();
  return std::ranges::min(mine, {}, &Job::due)->due;
}

void HashPool::retire_finished(std::vector<Job*>& mine) {
  std::erase_if(mine, [&](Job* job) {
    if (!job->rest.empty()) return false;
    jobs_.erase(std::ranges::find(jobs_, job));
    job->waker.wake();
    return true;
  });
}

Task<> HashStream::update(Slice piece) {
  total_bytes_ += piece.size();
  if (!partial_block_.empty()) {
    const size_t taken = std::min(kHashBlockBytes - partial_block_.size(), piece.size());
    partial_block_ += text_of(piece.bytes.first(taken));
    piece.bytes = piece.bytes.subspan(taken);
    if (partial_block_.size() < kHashBlockBytes) co_return;
    co_await settle(0);
    pool_.hash_.compress_alone(*state_, bytes_of(partial_block_));
  }
  const size_t whole_bytes = round_down(piece.size(), kHashBlockBytes);
  partial_block_ = text_of(piece.bytes.subspan(whole_bytes));
  if (whole_bytes < kLeastPooledBytes) {
    co_await settle(0);
    co_return pool_.hash_.compress_alone(*state_, piece.bytes.first(whole_bytes));
  }
  // One piece waits behind the one being hashed, so that a lone stream's thread never idles.
  co_await settle(1);
  if (!std::exchange(counted_by_pool_, true)) ++pool_.streams_;
  under_way_.emplace_back(pool_.compress(state_, piece.part(0, whole_bytes)));
}

Task<std::string> HashStream::finish() {
  co_await settle(0);
  leave_pool();
  co_return pool_.hash_.finish(*state_, bytes_of(partial_block_), total_bytes_);
}

Task<> HashStream::settle(size_t pieces_left) {
  for (; under_way_.size() > pieces_left; under_way_.pop_front()) {
    if (!under_way_.front().await_ready()) pool_.hurry(*state_);
    co_await under_way_.front();
  }
}

void HashStream::leave_pool() {
  if (std::exchange(counted_by_pool_, false)) --pool_.streams_;
}

}  // namespace cairn
