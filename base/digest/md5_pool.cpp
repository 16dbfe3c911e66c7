#include "base/digest/md5_pool.h"

#include <algorithm>

namespace cairn {
namespace {

// Below this, hashing costs less than the trip to another thread.
constexpr size_t kLeastPooledBytes = 16_KiB;

// How far the lanes advance before a waiting stream may join them.
constexpr size_t kStepBytes = 64_KiB;

constexpr std::chrono::milliseconds kMaxWaitForCompany{20};

void compress_here(Md5State& state, ConstBytes blocks) {
  const Md5Lane lane{&state, blocks.data()};
  md5_compress({&lane, 1}, blocks.size() / kMd5BlockBytes);
}

}  // namespace

Md5Pool::Md5Pool(size_t threads) {
  const std::scoped_lock lock(mutex_);
  for (size_t i = 0; i < threads; ++i) threads_.emplace_back([this] { work(); });
}

Md5Pool::~Md5Pool() {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  work_arrived_.notify_all();
}

// Owns the state and the bytes, because a failed upload drops its stream without waiting.
Task<> Md5Pool::compress(std::shared_ptr<Md5State> state, Slice blocks) {
  if (threads_.empty()) co_return compress_here(*state, blocks.bytes);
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

void Md5Pool::hurry(const Md5State& state) {
  {
    const std::scoped_lock lock(mutex_);
    const auto job = std::ranges::find(jobs_, &state, &Job::state);
    if (job != jobs_.end()) (*job)->due = Instant::min();
  }
  work_arrived_.notify_all();
}

void Md5Pool::work() {
  std::vector<Job*> mine;
  std::vector<Md5Lane> lanes;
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
    md5_compress(lanes, step_bytes / kMd5BlockBytes);
    for (Job* job : mine) job->rest = job->rest.subspan(step_bytes);
    lock.lock();
    retire_finished(mine);
  }
}

// A stream is fastest alone, so streams share a thread only when no other is idle.
void Md5Pool::claim_jobs(std::vector<Job*>& mine) {
  for (auto job = jobs_.begin(); job != jobs_.end() && mine.size() < kMd5MaxLanes; ++job) {
    const auto same_stream = [&](const Job* other) { return other->state == (*job)->state; };
    if ((*job)->running || std::any_of(jobs_.begin(), job, same_stream)) continue;
    if (!mine.empty() && idle_threads_ > 0) return work_arrived_.notify_one();
    (*job)->running = true;
    mine.push_back(*job);
  }
}

Instant Md5Pool::start_time(std::span<Job* const> mine) const {
  if (mine.size() >= std::min(kMd5MaxLanes, streams_ / threads_.size())) return Instant::min();
  return std::ranges::min(mine, {}, &Job::due)->due;
}

void Md5Pool::retire_finished(std::vector<Job*>& mine) {
  std::erase_if(mine, [&](Job* job) {
    if (!job->rest.empty()) return false;
    jobs_.erase(std::ranges::find(jobs_, job));
    job->waker.wake();
    return true;
  });
}

Task<> Md5Stream::update(Slice piece) {
  total_bytes_ += piece.size();
  if (!partial_block_.empty()) {
    const size_t taken = std::min(kMd5BlockBytes - partial_block_.size(), piece.size());
    partial_block_ += text_of(piece.bytes.first(taken));
    piece.bytes = piece.bytes.subspan(taken);
    if (partial_block_.size() < kMd5BlockBytes) co_return;
    co_await settle(0);
    compress_here(*state_, bytes_of(partial_block_));
  }
  const size_t whole_bytes = round_down(piece.size(), kMd5BlockBytes);
  partial_block_ = text_of(piece.bytes.subspan(whole_bytes));
  if (whole_bytes < kLeastPooledBytes) {
    co_await settle(0);
    co_return compress_here(*state_, piece.bytes.first(whole_bytes));
  }
  // One piece waits behind the one being hashed, so that a lone stream's thread never idles.
  co_await settle(1);
  if (!std::exchange(counted_by_pool_, true)) ++pool_.streams_;
  under_way_.emplace_back(pool_.compress(state_, piece.part(0, whole_bytes)));
}

Task<std::string> Md5Stream::finish() {
  co_await settle(0);
  leave_pool();
  co_return md5_finish(*state_, bytes_of(partial_block_), total_bytes_);
}

Task<> Md5Stream::settle(size_t pieces_left) {
  for (; under_way_.size() > pieces_left; under_way_.pop_front()) {
    if (!under_way_.front().await_ready()) pool_.hurry(*state_);
    co_await under_way_.front();
  }
}

void Md5Stream::leave_pool() {
  if (std::exchange(counted_by_pool_, false)) --pool_.streams_;
}

}  // namespace cairn
