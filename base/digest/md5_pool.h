// Threads that hash many MD5 streams together in vector lanes, beside the event loops that receive them.
#pragma once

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

// Safe to use from any event loop.
class Md5Pool {
 public:
  // With no threads, callers hash for themselves.
  explicit Md5Pool(size_t threads);
  ~Md5Pool();

  // Advances `state` over whole blocks. Calls for one state take effect in the order in which they began.
  Task<> compress(Md5State& state, ConstBytes blocks);

 private:
  struct Job {
    Md5State* state;
    ConstBytes rest;
    Waker waker = {};
    bool running = false;
  };

  void work();
  void claim_jobs(std::vector<Job*>& mine);
  void retire_finished(std::vector<Job*>& mine);

  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::list<Job*> jobs_;  // running and waiting, oldest first
  size_t idle_threads_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

// The MD5 of one run of bytes. Used from one event loop.
class Md5Stream {
 public:
  explicit Md5Stream(Md5Pool& pool) : pool_(pool) {}

  // May return before `piece` is hashed, so that the caller can fetch the next one meanwhile.
  Task<> update(Slice piece);

  Task<std::string> finish();

 private:
  Task<> settle(size_t pieces_left);

  Md5Pool& pool_;
  std::shared_ptr<Md5State> state_ = std::make_shared<Md5State>();
  std::deque<Future<void>> under_way_;
  std::string partial_block_;
  uint64_t total_bytes_ = 0;
};

}  // namespace cairn
