#include <gmock/gmock.h>

#include "tests/base/async/virtual_time.h"
#include "tests/wire/scripted_stream.h"
#include "wire/http/connection_set.h"

namespace cairn::wire {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::EndsWith;
using testing::IsEmpty;
using testing::StartsWith;

constexpr Timeouts kTimeouts{.idle = 60s, .stalled_reader = 900s};
constexpr std::string_view kGet = "GET /next HTTP/1.1\r\n\r\n";
constexpr std::string_view kChunkedPut = "PUT /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";
constexpr std::string_view kPutOfFour = "PUT /a HTTP/1.1\r\nContent-Length: 4\r\n\r\n";

// Notes each request as "target|X-List|body", or else its error, and answers with the body.
struct Echo final : Handler {
  Task<> handle(Connection& connection) override {
    co_await sleep_for(delay);
    const Result<std::string> body = co_await read_to_end(connection.body(), 3);
    if (!body) co_return co_await refuse(connection, body.error());
    const Request& request = connection.request();
    requests.push_back(fmt::format("{}|{}|{}", request.target, request.header("x-list").value_or(""), *body));
    if (request.target == "/unfinished") co_return connection.begin_response(Response(), 1);
    std::ignore = co_await connection.respond(Response(), *body);
  }

  Task<> refuse(Connection& connection, Error error) override {
    errors.push_back(error.code);
    std::ignore = co_await connection.respond(Response(400));
  }

  Duration delay = {};
  std::vector<std::string> requests;
  std::vector<Errc> errors;
};

class ConnectionTest : public testing::Test {
 protected:
  void serve(ScriptedClient script) {
    client = std::move(script);
    echo.requests.clear();
    echo.errors.clear();
    loop.run(connections.serve(std::make_unique<ScriptedStream>(client)));
  }

  Task<> drain_after(Duration delay, Duration patience) {
    co_await sleep_for(delay);
    co_await connections.drain(now() + patience);
  }

  VirtualTime loop;
  Echo echo;
  ConnectionSet connections{echo, kTimeouts};
  ScriptedClient client;
};

TEST_F(ConnectionTest, PipelinedRequestsMayBeSplitAtAnyByte) {
  const std::string bytes =
      fmt::format("\r\n{}data{}4;a=\"b\"\r\n0\r\n\r\r\n1\r\n\n\r\n0\r\nX-List: no\r\n\r\n{}0\r\n\r\n\r\n{}", kPutOfFour,
                  kChunkedPut, kChunkedPut, kGet);
  const auto expected = ElementsAre("/a||data", "/a||0\r\n\r\n", "/a||", "/next||");
  for (size_t at = 1; at < bytes.size(); ++at) {
    serve(ScriptedClient::splitting(bytes, at));
    ASSERT_THAT(echo.requests, expected) << "split at " << at;
    serve(ScriptedClient::sending(bytes, at));
    ASSERT_THAT(echo.requests, expected) << "in pieces of " << at;
  }
}

TEST_F(ConnectionTest, RepeatedAndFoldedHeaderLinesAreOneValue) {
  serve(ScriptedClient::sending(
      "GET / HTTP/1.1\r\nX-List: a\r\nB: 1\r\nx-LIST:  b \r\n\tc\r\nB: 2\r\nx-list: d\r\n\r\n"));
  EXPECT_THAT(echo.requests, ElementsAre("/|a,b c,d|"));
}

TEST_F(ConnectionTest, ABodyWhoseEndIsInDoubtEndsTheConnection) {
  for (const auto* headers :
       {"Content-Length: 5\r\nTransfer-Encoding: chunked", "Transfer-Encoding: chunked\r\nContent-Length: 5",
        "Transfer-Encoding: gzip", "Transfer-Encoding: chunked, gzip", "Transfer-Encoding: identity",
        "Transfer-Encoding: gzip\r\nTransfer-Encoding: chunked", "Content-Length: 5, 6", "Content-Length : 5",
        "Content-Length: 18446744073709551621", "A: b\nContent-Length: 5"}) {
    serve(ScriptedClient::sending(fmt::format("PUT /a HTTP/1.1\r\n{}\r\n\r\n0\r\n\r\n{}", headers, kGet)));
    EXPECT_THAT(echo.requests, IsEmpty()) << headers;
    EXPECT_THAT(client.received, EndsWith("Connection: close\r\n\r\n")) << headers;
    EXPECT_TRUE(client.was_closed_gently);
  }
}

TEST_F(ConnectionTest, AHeadMayHaveExactlyTheLimit) {
  const auto head_of = [](size_t bytes) { return fmt::format("GET / HTTP/1.1\r\nA: {:a>{}}\r\n\r\n", "", bytes - 23); };
  for (const size_t piece_bytes : {1, 1000, 100'000}) {
    serve(ScriptedClient::sending(head_of(kMaxHeadBytes) + head_of(kMaxHeadBytes + 1), piece_bytes));
    EXPECT_THAT(echo.requests, ElementsAre("/||"));
    EXPECT_THAT(echo.errors, ElementsAre(Errc::header_section_too_large));
  }
}

TEST_F(ConnectionTest, EndlessChunkFramingIsRefused) {
  for (const auto* start : {"1;a=", "0\r\nTrailer: "}) {
    serve(ScriptedClient::sending(fmt::format("{}{}{}", kChunkedPut, start, std::string(1_MiB, 'a'))));
    EXPECT_THAT(echo.errors, ElementsAre(Errc::bad_request));
  }
}

TEST_F(ConnectionTest, AnHttp10ClientIsNotLeftWaitingForTheClose) {
  serve({.arrivals = {{"GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n"}}, .hangs_up = false});
  EXPECT_THAT(client.received, EndsWith("Connection: close\r\n\r\n"));
  EXPECT_EQ(loop.elapsed(), 0s);
}

TEST_F(ConnectionTest, AnIdleConnectionIsClosedWithoutAWord) {
  serve({.hangs_up = false});
  EXPECT_EQ(client.received, "");
  EXPECT_EQ(loop.elapsed(), kTimeouts.idle);
}

TEST_F(ConnectionTest, TricklingAHeadBuysNoTime) {
  serve({{{"GET / HTTP/1.1\r\n", 0s}, {"A: b\r\n", 59s}, {"\r\n", 61s}}});
  EXPECT_THAT(echo.errors, ElementsAre(Errc::request_timeout));
  EXPECT_EQ(loop.elapsed(), kTimeouts.idle);
}

TEST_F(ConnectionTest, ABodyMayTakeAnyTimeWhileItKeepsComing) {
  serve({{{std::string(kPutOfFour)}, {"d", 59s}, {"a", 118s}, {"t", 177s}, {"a", 236s}}});
  EXPECT_THAT(echo.requests, ElementsAre("/a||data"));
}

TEST_F(ConnectionTest, TimeInTheServersQueueIsNotTheClientsSilence) {
  echo.delay = 100s;
  serve({.arrivals = {{std::string(kPutOfFour)}}, .hangs_up = false});
  EXPECT_THAT(echo.errors, ElementsAre(Errc::request_timeout));
  EXPECT_EQ(loop.elapsed(), echo.delay + kTimeouts.idle);
}

TEST_F(ConnectionTest, AResponseSurvivesWritesOfAnySize) {
  for (const size_t bytes : {1, 2, 7, 1000}) {
    serve({.arrivals = {{"PUT / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 4\r\n\r\ndata"}},
           .bytes_per_write = bytes});
    EXPECT_EQ(client.received,
              "HTTP/1.1 100 Continue\r\n\r\n"
              "HTTP/1.1 200 OK\r\nDate: Thu, 01 Jan 1970 00:00:00 GMT\r\nContent-Length: 4\r\n\r\ndata");
  }
}

TEST_F(ConnectionTest, AClientThatStopsReadingIsDropped) {
  serve({.arrivals = {{fmt::format("{}data{}", kPutOfFour, kGet)}}, .stops_reading_after_bytes = 10});
  EXPECT_THAT(echo.requests, ElementsAre("/a||data"));
  EXPECT_EQ(loop.elapsed(), kTimeouts.stalled_reader);
}

TEST_F(ConnectionTest, AnUnfinishedResponseIsNeverFollowedByAnother) {
  serve(ScriptedClient::sending(fmt::format("GET /unfinished HTTP/1.1\r\n\r\n{}", kGet)));
  EXPECT_THAT(echo.requests, ElementsAre("/unfinished||"));
  EXPECT_FALSE(client.was_closed_gently);
}

TEST_F(ConnectionTest, DrainingAnswersARequestOfWhichOneByteHasCome) {
  spawn(drain_after(1s, 25s));
  serve({.arrivals = {{"G"}, {"ET / HTTP/1.1\r\n\r\n", 2s}}, .hangs_up = false});
  EXPECT_THAT(client.received, AllOf(StartsWith("HTTP/1.1 200"), EndsWith("Connection: close\r\n\r\n")));
  EXPECT_EQ(loop.elapsed(), 2s);
}

TEST_F(ConnectionTest, DrainingCutsOffWhatIsLeftAtItsDeadline) {
  spawn(drain_after(1s, 25s));
  serve({.arrivals = {{std::string(kPutOfFour)}}, .hangs_up = false});
  EXPECT_THAT(echo.errors, ElementsAre(Errc::incomplete_body));
  EXPECT_EQ(loop.elapsed(), 26s);
}

TEST(Response, AValueCannotEndItsHeader) {
  using namespace std::string_view_literals;
  EXPECT_EQ(Response().add("A", "1\r\nB: 2\0\t\xc3\xa9"sv).header_lines(), "A: 1  B: 2 \t\xc3\xa9\r\n");
}

}  // namespace
}  // namespace cairn::wire
