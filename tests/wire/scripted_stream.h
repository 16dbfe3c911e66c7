// A client that follows a script, in virtual time, and ways to take in what it sends.
#pragma once

#include <deque>
#include <limits>
#include <string>

#include "base/async/signal.h"
#include "base/byte_source.h"
#include "wire/http/stream.h"

namespace cairn::wire {

struct ScriptedClient {
  struct Arrival {
    std::string bytes;
    Duration time = {};  // from the clock's start
  };

  // Sends `bytes` at once, and no read gets more than `piece_bytes` of them.
  static ScriptedClient sending(std::string_view bytes, size_t piece_bytes = std::string_view::npos) {
    ScriptedClient client;
    for (; !bytes.empty(); bytes.remove_prefix(client.arrivals.back().bytes.size())) {
      client.arrivals.push_back({std::string(bytes.substr(0, piece_bytes))});
    }
    return client;
  }

  // `at` lies inside `bytes`.
  static ScriptedClient splitting(std::string_view bytes, size_t at) {
    return {{{std::string(bytes.substr(0, at))}, {std::string(bytes.substr(at))}}};
  }

  std::deque<Arrival> arrivals = {};
  bool hangs_up = true;  // after the last arrival; otherwise it stays silent
  size_t bytes_per_write = std::numeric_limits<size_t>::max();
  size_t stops_reading_after_bytes = std::numeric_limits<size_t>::max();

  std::string received = {};
  bool was_closed_gently = false;
};

class ScriptedStream final : public Stream {
 public:
  explicit ScriptedStream(ScriptedClient& client) : client_(client) {}

  Task<Result<size_t>> read_some(MutableBytes into, Instant deadline) override {
    auto& arrivals = client_.arrivals;
    if (arrivals.empty() && client_.hangs_up) co_return gone();
    if (!CAIRN_TRY(co_await reach(arrivals.empty() ? Instant::max() : Instant(arrivals.front().time), deadline))) {
      co_return 0;
    }
    std::string& bytes = arrivals.front().bytes;
    const size_t count = bytes.copy(reinterpret_cast<char*>(into.data()), into.size());
    if (bytes.erase(0, count).empty()) arrivals.pop_front();
    co_return count;
  }

  Task<Result<size_t>> write_some(std::span<const ConstBytes> pieces, Instant deadline) override {
    if (!CAIRN_TRY(co_await wait_for_room(deadline))) co_return 0;
    const size_t limit = std::min(client_.bytes_per_write, room_bytes());
    std::string taken;
    for (const ConstBytes piece : pieces) taken += text_of(piece).substr(0, limit - taken.size());
    client_.received += taken;
    co_return taken.size();
  }

  Task<Result<bool>> flush(Instant /*deadline*/) override { co_return true; }

  Task<Result<bool>> wait_for_room(Instant deadline) override {
    return reach(room_bytes() > 0 ? now() : Instant::max(), deadline);
  }

  Task<> close_gently(Instant /*deadline*/) override {
    client_.was_closed_gently = true;
    co_return;
  }

  void abort() override {
    aborted_ = true;
    abort_signal_.notify();
  }

 private:
  static std::unexpected<Error> gone() { return fail(Errc::disconnected, "the script has ended"); }

  size_t room_bytes() const { return client_.stops_reading_after_bytes - client_.received.size(); }

  // False if `deadline` comes before `time`.
  Task<Result<bool>> reach(Instant time, Instant deadline) {
    if (!aborted_ && time > now()) co_await abort_signal_.wait(std::min(time, deadline));
    if (aborted_) co_return gone();
    co_return time <= now();
  }

  ScriptedClient& client_;
  Signal abort_signal_;
  bool aborted_ = false;
};

// A body of undeclared length, of which no read gets past the next multiple of `piece_bytes`.
class PiecewiseBody final : public ByteSource {
 public:
  PiecewiseBody(std::string_view bytes, size_t piece_bytes) : bytes_(bytes), piece_bytes_(piece_bytes) {}

  std::optional<uint64_t> declared_bytes() const override { return std::nullopt; }
  bool ended() const override { return ended_; }

  // As with HTTP's chunks, the end is found only by a read after the last byte.
  Task<Result<size_t>> read(MutableBytes into, Instant /*deadline*/) override {
    const size_t wanted = std::min(into.size(), piece_bytes_ - offset_ % piece_bytes_);
    const size_t count = bytes_.copy(reinterpret_cast<char*>(into.data()), wanted, offset_);
    offset_ += count;
    ended_ = count == 0;
    co_return count;
  }

 private:
  std::string_view bytes_;
  size_t piece_bytes_;
  size_t offset_ = 0;
  bool ended_ = false;
};

inline Task<Result<std::string>> read_to_end(ByteSource& source, size_t room_bytes = 1_KiB) {
  std::string whole;
  std::string room(room_bytes, '\0');
  while (!source.ended())
    whole.append(room, 0, CAIRN_TRY(co_await source.read(mutable_bytes_of(room), Instant::max())));
  co_return whole;
}

}  // namespace cairn::wire
