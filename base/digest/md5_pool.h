// Threads that hash many MD5 streams together in vector lanes, beside the event loops that receive them.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include "base/async/future.h"
#include "base/buffer.h"
#include "base/digest/md5.h"

namespace cairn {

// A lane costs the same whether it is used or not, so work waits for company: until every stream has a piece ready, or
// some stream can go no further, or a few milliseconds have passed. Safe to use from any event loop.
class Md5Pool {
 public:
  // With no threads, callers hash for themselves.
  explicit Md5Pool(size_t threads);
  ~Md5Pool();

 private:
  friend class Md5Stream;

  struct Job {
    Md5State* state;
    ConstBytes rest;
    Instant due;
    Waker waker = {};
    bool running = false;
  };

  // Advances `state` over whole blocks. Calls for one state take effect in the order in which they began.
  Task<> compress(std::shared_ptr<Md5State> state, Slice blocks);

  // Makes the oldest of that state's jobs due now.
  void hurry(const Md5State& state);

  void work();
  void claim_jobs(std::vector<Job*>& mine);
  Instant start_time(std::span<Job* const> mine) const;
  void retire_finished(std::vector<Job*>& mine);

  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::list<Job*> jobs_;  // running and waiting, oldest first
  std::atomic<size_t> streams_ = 0;  // that have given the pool work and may give more
  size_t idle_threads_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

// The MD5 of one run of bytes. Used from one event loop.
class Md5Stream {
 public:
  explicit Md5Stream(Md5Pool& pool) : pool_(pool) {}
  Md5Stream(const Md5Stream&) = delete;
  ~Md5Stream() { leave_pool(); }

  // May return before `piece` is hashed, so that the caller can fetch the next one meanwhile.
  Task<> update(Slice piece);

  Task<std::string> finish();

 private:
  Task<> settle(size_t pieces_left);
  void leave_pool();

  Md5Pool& pool_;
  std::shared_ptr<Md5State> state_ = std::make_shared<Md5State>();
  std::deque<Future<void>> under_way_;
  std::string partial_block_;
  uint64_t total_bytes_ = 0;
  bool counted_by_pool_ = false;
};

}  // namespace cairn
