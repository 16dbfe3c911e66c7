// Threads that hash many streams together in vector lanes, beside the event loops that receive them.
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
#include "base/digest/block_hash.h"

namespace cairn {

// A lane costs the same whether it is used or not, so work waits for company: until every stream has a piece ready, or
// some stream can go no further, or a few milliseconds have passed. Safe to use from any event loop.
class HashPool {
 public:
  // With no threads, callers hash for themselves.
  HashPool(const BlockHash& hash, size_t threads);
  ~HashPool();

 private:
  friend class HashStream;

  struct Job {
    HashState* state;
    ConstBytes rest;
    Instant due;
    Waker waker = {};
    bool running = false;
  };

  // Advances `state` over whole blocks. Calls for one state take effect in the order in which they began.
  Task<> compress(std::shared_ptr<HashState> state, Slice blocks);

  // Makes the oldest of that state's jobs due now.
  void hurry(const HashState& state);

  void work();
  void claim_jobs(std::vector<Job*>& mine);
  Instant start_time(std::span<Job* const> mine) const;
  void retire_finished(std::vector<Job*>& mine);

  const BlockHash& hash_;
  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::list<Job*> jobs_;             // running and waiting, oldest first
  std::atomic<size_t> streams_ = 0;  // that have given the pool work and may give more
  size_t idle_threads_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

// The pools of a server with that many event loops. With 0, callers hash for themselves.
struct HashPools {
  explicit HashPools(size_t event_loops);

  HashPool md5;
  HashPool sha256;
};

// The digest of one run of bytes. Used from one event loop.
class HashStream {
 public:
  explicit HashStream(HashPool& pool) : pool_(pool) {}
  HashStream(const HashStream&) = delete;
  ~HashStream() { leave_pool(); }

  // May return before `piece` is hashed, so that the caller can fetch the next one meanwhile.
  Task<> update(Slice piece);

  Task<std::string> finish();

 private:
  Task<> settle(size_t pieces_left);
  void leave_pool();

  HashPool& pool_;
  std::shared_ptr<HashState> state_ = std::make_shared<HashState>(pool_.hash_.initial);
  std::deque<Future<void>> under_way_;
  std::string partial_block_;
  uint64_t total_bytes_ = 0;
  bool counted_by_pool_ = false;
};

}  // namespace cairn
