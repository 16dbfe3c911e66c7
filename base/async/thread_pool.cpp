#include "base/async/thread_pool.h"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

namespace cairn {

ThreadPool::ThreadPool(size_t threads) : threads_(std::make_unique<boost::asio::thread_pool>(threads)) {}

ThreadPool::~ThreadPool() { threads_->join(); }

void ThreadPool::post(Executor::Callback callback) { boost::asio::post(*threads_, std::move(callback)); }

}  // namespace cairn
