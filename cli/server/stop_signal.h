// SIGTERM and SIGINT, as something to wait for. Used from the event loop that made it.
#pragma once

#include <memory>

#include "base/async/task.h"

namespace cairn::cli {

class StopSignal {
 public:
  // A signal that comes before `wait` is kept for it.
  StopSignal();
  ~StopSignal();

  // Afterwards a second signal ends the process at once, which loses nothing that was acknowledged.
  Task<> wait();

 private:
  struct Asio;
  std::unique_ptr<Asio> asio_;
};

}  // namespace cairn::cli
