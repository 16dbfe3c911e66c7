#include "objects/intake.h"

#include <gtest/gtest.h>

#include "tests/support/must.h"
#include "tests/support/seeded_executor.h"
#include "tests/support/transfers.h"

namespace cairn::objects {
namespace {

using namespace std::chrono_literals;
using test::must;
using test::Sender;

// One piece takes the whole budget.
class IntakeTest : public testing::Test {
 protected:
  static constexpr size_t kPieceBytes = 64_KiB;

  Task<Result<void>> take_all(Sender::Manner manner) {
    Sender sender(bytes, manner);
    Intake intake(sender, budget);
    while (true) {
      const Slice piece = CAIRN_TRY(co_await intake.next(kPieceBytes));
      if (piece.size() == 0) co_return {};
      received += text_of(piece.bytes);
      ++pieces;
    }
  }

  // How long another request waits for memory, once the upload has begun.
  Task<Result<Duration>> wait_beside(Sender::Manner manner, Duration arrival) {
    Future upload(take_all(manner));
    co_await sleep_for(arrival);
    const Instant asked = now();
    EXPECT_TRUE(co_await budget.allocate(kPieceBytes));
    const Duration waited = now() - asked;
    CAIRN_TRY(co_await upload);
    co_return waited;
  }

  test::SeededExecutor executor{1};
  Budget budget{kPieceBytes};
  const std::string_view bytes = test::Random(1).bytes(2 * kPieceBytes);
  std::string received;
  size_t pieces = 0;
};

TEST_F(IntakeTest, ASlowSenderGetsWholePiecesWhileNoOneWaits) {
  must(executor.run(take_all({.burst_bytes = 10'000, .pause = 5s})));
  EXPECT_EQ(pieces, 2);
  EXPECT_TRUE(received == bytes);
}

TEST_F(IntakeTest, ASenderThatFallsSilentGivesItsBufferBackAndLosesNothing) {
  EXPECT_LT(must(executor.run(wait_beside({.burst_bytes = 10'000, .pause = 60s}, 1s))), 500ms);
  EXPECT_TRUE(received == bytes);
}

TEST_F(IntakeTest, ASenderThatTricklesGivesItsBufferBackToo) {
  EXPECT_LT(must(executor.run(wait_beside({.burst_bytes = 100, .pause = 100ms}, 1s))), 2s);
  EXPECT_TRUE(received == bytes);
}

TEST_F(IntakeTest, ASenderThatHangsUpLeavesNoMemoryTaken) {
  EXPECT_TRUE(failed_with(executor.run(take_all({.burst_bytes = 1000, .hangs_up_after = 5000})), Errc::disconnected));
  EXPECT_TRUE(budget.try_allocate(kPieceBytes));
}

}  // namespace
}  // namespace cairn::objects
