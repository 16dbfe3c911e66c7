#include "tests/simulation/simulation.h"

#include "objects/buckets.h"
#include "tests/simulation/client.h"
#include "tests/simulation/linearizability.h"
#include "tests/simulation/nemesis.h"
#include "tests/support/audit.h"

namespace cairn::simulation {
namespace {

using namespace std::chrono_literals;
using test::Server;

struct Shape {
  size_t disks;
  erasure::Code code;
};

constexpr auto kShapes =
    std::to_array<Shape>({{6, {4, 2}}, {6, {4, 2}}, {8, {4, 2}}, {5, {3, 2}}, {4, {2, 2}}, {3, {2, 1}}});
constexpr std::array kCounters{"cairn_compacted_bytes_total", "cairn_freed_segments_total", "cairn_rebuilt_bytes_total",
                               "cairn_repaired_bytes_total",  "cairn_mended_blocks_total",  "cairn_hedged_reads_total"};

// After the last request, so that the power may also fail while space is being reclaimed.
constexpr int kIdleRounds = 10;
constexpr int kRoundsToHeal = 40;

Task<Result<objects::Bucket>> make_bucket(objects::Context& gateway, Key key) {
  CAIRN_TRY(co_await create_bucket(gateway, key.bucket(), {}, {}));
  const objects::Bucket bucket = CAIRN_TRY(co_await objects::Bucket::find(gateway.store, key.bucket()));
  CAIRN_TRY(co_await update_bucket(gateway, bucket, [&](objects::record::Bucket& stored) {
    if (key.is_versioned) stored.set_versioning(objects::record::Bucket::ENABLED);
  }));
  co_return co_await bucket.reload(gateway.store);
}

class Simulation {
 public:
  Simulation(uint64_t seed, Shape shape) : shape_(shape), machine_(shape.disks, seed) {}

  Report run() {
    if (const Result<void> outcome = run_phases(); !outcome) history_.complain(outcome.error().message);
    for (std::string& problem : check_linearizability(history_.operations())) history_.complain(std::move(problem));
    for (const Operation& operation : history_.operations()) {
      for (const Outcome outcome : {Outcome::done, Outcome::refused, Outcome::failed, Outcome::unknown}) {
        tally_[fmt::format("writes {}", name_of(outcome))] += operation.is_write() && operation.outcome == outcome;
      }
    }
    return {history_.problems(), history_.to_string(), tally_};
  }

 private:
  Result<void> run_phases() {
    history_.note(fmt::format("{} disks, coded {}", shape_.disks, to_string(shape_.code)));
    CAIRN_TRY_SYNC(executor_.run(make_buckets()));
    stop();
    for (uint64_t lives = random_.between(2, 5); lives > 0; --lives) {
      schedule_power_cut();
      executor_.run(live_through_faults());
      stop();
      if (random_.chance(0.3)) CAIRN_TRY_SYNC(heal_and_turn_on_others());
      nemesis_.strike_while_stopped();
    }
    if (random_.chance(0.5)) CAIRN_TRY_SYNC(heal_and_turn_on_others());
    nemesis_.finish();
    CAIRN_TRY_SYNC(executor_.run(check_contents()));
    CAIRN_TRY_SYNC(executor_.run(client(0).delete_everything()));
    stop();
    return executor_.run(check_emptiness());
  }

  // Repair has worked only if as many other disks can then be lost.
  Result<void> heal_and_turn_on_others() {
    nemesis_.end_faults();
    CAIRN_TRY_SYNC(executor_.run(heal()));
    stop();
    nemesis_.choose_victims();
    history_.note("the store has healed, and other disks are the victims");
    ++tally_["healings"];
    return {};
  }

  Task<Result<void>> heal() {
    CAIRN_TRY(co_await start());
    CAIRN_TRY(co_await server_->upkeep().scrubber.request(/*deep=*/true));
    const storage::Segments& segments = server_->segments();
    for (int round = 0; round < kRoundsToHeal; ++round) {
      co_await server_->run_jobs();
      co_await sleep_for(1s);
      const auto scrub = CAIRN_TRY(co_await server_->upkeep().scrubber.state());
      const auto census =
          CAIRN_TRY(co_await storage::Census::take(server_->store(), *segments.tier().view(), segments));
      for (const std::string& finding : scrub.findings()) history_.complain(finding);
      const bool has_all_copies = std::cmp_greater(server_->metadata_copies(), shape_.code.parity_shards);
      if (!scrub.running() && census.unsound_segments_by_margin.empty() && has_all_copies) co_return {};
    }
    co_return fail(Errc::corrupt, "the store did not heal");
  }

  Task<Result<void>> start(bool with_faults = false) {
    history_.note("the server starts");
    options_ = {.code = shape_.code,
                .gateways = random_.between(1, 3),
                .buffer_bytes = random_.chance(0.3) ? 2_MiB : 64_MiB,
                .row_cache_bytes = random_.chance(0.5) ? 0 : 1_MiB,
                .repairs = true,
                .clients_seem_active = random_.chance(0.3),
                .repair_after = random_.up_to(10ms)};
    if (with_faults && random_.chance(0.5)) options_.scrub_every = random_.up_to(20ms);
    return server_.emplace(machine_).start(options_);
  }

  // Killing the process alone leaves what was not flushed to a later power cut.
  void stop() {
    for (const char* counter : kCounters) tally_[counter] += server_->counter(counter);
    server_.reset();
    const bool is_power_cut = random_.chance(0.8);
    history_.note(is_power_cut ? "the power has failed" : "the server was killed");
    if (is_power_cut) {
      machine_.cycle_power();
    } else {
      machine_.power.restore();
    }
  }

  void schedule_power_cut() {
    constexpr std::array kMostSteps{50, 500, 3000, 3000, 10'000};
    machine_.power.cut_after(random_.below(random_.pick(kMostSteps)));
  }

  Task<Result<void>> make_buckets() {
    CAIRN_TRY(co_await start());
    buckets_ = {CAIRN_TRY(co_await make_bucket(server_->gateway(), kKeys.front())),
                CAIRN_TRY(co_await make_bucket(server_->gateway(), kKeys.back()))};
    co_return {};
  }

  Task<> live_through_faults() {
    const Result<void> started = co_await start(/*with_faults=*/true);
    tally_["starts cut short"] += !started;
    if (!started) {
      if (!machine_.power.is_on() || nemesis_.may_prevent_start()) co_return;
      co_return history_.complain("the server cannot start: " + started.error().message);
    }
    for (uint64_t clients = random_.between(2, 6); clients > 0; --clients) spawn(make_requests());
    spawn(inflict_faults());
    const Duration interval = random_.up_to(8ms);
    for (int idle_rounds = 0; idle_rounds < kIdleRounds && machine_.power.is_on();) {
      co_await server_->run_jobs();
      co_await sleep_for(interval + 100us);
      if (busy_clients_ == 0) ++idle_rounds;
    }
    machine_.power.cut();
  }

  Task<> make_requests() {
    ++busy_clients_;
    Client own = client(random_.below(options_.gateways));
    for (uint64_t left = random_.between(5, 25); left > 0 && machine_.power.is_on(); --left) {
      co_await own.make_random_request();
      co_await sleep_for(random_.up_to(1ms));
    }
    --busy_clients_;
  }

  Task<> inflict_faults() {
    for (uint64_t left = random_.below(7); left > 0; --left) {
      co_await sleep_for(random_.up_to(15ms));
      if (machine_.power.is_on()) nemesis_.strike_while_running(*server_);
    }
  }

  Task<Result<void>> check_contents() {
    CAIRN_TRY(co_await start());
    co_await client(0).read_everything();
    co_await server_->settle();
    co_await client(0).read_everything();
    complain_of(CAIRN_TRY(co_await test::audit_references(server_->store())));
    complain_of(CAIRN_TRY(co_await test::audit_space(server_->store(), machine_)));
    co_return {};
  }

  Task<Result<void>> check_emptiness() {
    CAIRN_TRY(co_await start());
    co_await server_->settle();
    complain_of(CAIRN_TRY(co_await test::audit_emptiness(server_->store(), machine_)));
    co_return {};
  }

  void complain_of(const test::Problems& problems) {
    for (const std::string& problem : problems) history_.complain(problem);
  }

  Client client(size_t gateway) { return {server_->gateway(gateway), buckets_, witness_, random_}; }

  Shape shape_;
  test::Machine machine_;
  test::Random& random_ = machine_.random;
  test::SeededExecutor& executor_ = machine_.executor;
  History history_{executor_};
  Witness witness_{history_, machine_.power};
  Nemesis nemesis_{machine_, history_, static_cast<size_t>(shape_.code.parity_shards)};
  Buckets buckets_;
  Server::Options options_;
  std::optional<Server> server_;
  size_t busy_clients_ = 0;
  Tally tally_;
};

}  // namespace

Report simulate(uint64_t seed) { return Simulation(seed, kShapes[seed % kShapes.size()]).run(); }

}  // namespace cairn::simulation
