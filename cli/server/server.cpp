#include "cli/server/server.h"

#include <sys/stat.h>

#include <algorithm>
#include <csignal>

#include "base/log.h"
#include "cli/environment.h"
#include "cli/server/banner.h"
#include "cli/server/resources.h"
#include "cli/server/root_keys.h"
#include "cli/server/stop_signal.h"
#include "cli/server/worker.h"
#include "metadata/schema.h"
#include "storage/local/local_administration.h"

namespace cairn::cli {
namespace {

using storage::LocalStore;

constexpr std::chrono::milliseconds kAcceptPause{20};

LocalStore::Options store_options(const ServerPlan& plan, const Resources& resources) {
  umask(S_IRWXG | S_IRWXO);  // the drives hold secrets, and everyone's data
  const config::Tier& tier = plan.settings.nvme;
  const config::Node& node = plan.settings.node;
  LocalStore::Options options{
      .folders = tier.drives,
      .survive = *placement::domain_named(tier.survive),
      .location = {node.zone, node.power, node.rack, node.name.empty() ? "localhost" : node.name},
      .purpose = plan.purpose,
      .metadata_cache_bytes = resources.metadata_cache_bytes,
      .max_open_shards = resources.open_shards};
  if (tier.code) options.code = {tier.code->data_shards, tier.code->parity_shards};
  return options;
}

Task<Result<std::unique_ptr<LocalStore>>> open_store(const ServerPlan& plan, const Resources& resources,
                                                     Metrics& metrics) {
  LocalStore::Options options = store_options(plan, resources);
  if (options.io_method != storage::IoMethod::io_uring) log::warning("io_uring is not allowed here; using threads");
  auto store = CAIRN_TRY(co_await LocalStore::open(std::move(options), metrics));
  CAIRN_TRY(co_await metadata::check_schema(store->metadata()));
  co_return store;
}

// What can be refused without touching a drive.
struct Front {
  static Result<Front> open(const config::Settings& settings) {
    Front front{.root_keys = CAIRN_TRY_SYNC(root_keys_from_environment())};
    if (settings.tls) front.tls = CAIRN_TRY_SYNC(wire::TlsContext::load(settings.tls->certificate, settings.tls->key));
    front.options = {.scheme = settings.tls ? "https" : "http",
                     .region = settings.region,
                     .domains = settings.domains,
                     .metrics_token = environment("CAIRN_METRICS_TOKEN").value_or("")};
    front.listener = CAIRN_TRY_SYNC(wire::Listener::open(settings.listen.host, settings.listen.port));
    const std::string& host = settings.listen.host;
    front.url = fmt::format("{}://{}:{}", front.options.scheme, host.contains(':') ? "[" + host + "]" : host,
                            front.listener->port());
    return front;
  }

  std::optional<gateway::KeyPair> root_keys = {};
  std::optional<wire::TlsContext> tls = {};
  gateway::Options options = {};
  std::unique_ptr<wire::Listener> listener = {};
  std::string url = {};
};

// Lives on the main thread's event loop, which accepts connections and runs the background jobs.
class Server {
 public:
  Server(const ServerPlan& plan, const Resources& resources, Front front, LocalStore& store, storage::WriterId writer,
         metadata::IdSource& ids, Metrics& metrics)
      : limits_(plan.settings.limits),
        resources_(resources),
        front_(std::move(front)),
        store_(store),
        segments_(store.id(), writer, store.metadata(), ids, store.tier()),
        cache_(resources.read_cache_bytes),
        hashes_(resources.event_loops),
        users_(store.metadata(), ids, front_.root_keys),
        upkeep_({store.metadata(), ids, segments_, cache_, metrics},
                {.repair_after = plan.settings.repair_after,
                 .scrub_every = plan.settings.scrub_every,
                 .clients_active = [this](Instant since) { return has_served_since(since); },
                 .verify_metadata = std::bind_front(&metadata::Mirror::verify_copies, &store.metadata())}),
        administration_(store, upkeep_) {}

  Task<Result<void>> run() {
    std::optional<std::filesystem::path> credentials;
    if (!front_.root_keys) credentials = CAIRN_TRY(co_await publish_root_keys());
    const Worker::Shared shared{upkeep_.blobs.shared,
                                hashes_,
                                users_,
                                administration_,
                                front_.options,
                                front_.tls,
                                {limits_.idle, limits_.stalled_reader},
                                resources_.buffer_bytes_per_loop};
    for (size_t i = 0; i < resources_.event_loops; ++i) workers_.push_back(std::make_unique<Worker>(shared));

    StopSignal stop_signal;
    Future accepting(accept_connections());
    upkeep_.start_job("drives", [this] { return administration_.tend_drives(); });
    upkeep_.start();
    announce(credentials);
    co_await stop_signal.wait();

    log::info("stopping");
    stopping_ = true;
    front_.listener->close();
    store_.metadata().stop_mending();
    co_await accepting;
    std::vector<Future<void>> stops;
    stops.emplace_back(upkeep_.stop());
    for (const auto& worker : workers_) stops.emplace_back(worker->stop(now() + limits_.shutdown));
    for (Future<void>& stop : stops) co_await stop;
    std::ignore = co_await store_.record_position();  // a label that cannot be written is logged
    co_return {};
  }

 private:
  Task<Result<std::filesystem::path>> publish_root_keys() {
    co_return write_credentials(CAIRN_TRY(co_await users_.stored_root_keys()), store_.folders());
  }

  void announce(const std::optional<std::filesystem::path>& credentials) {
    log::info("serving", {{"url", front_.url},
                          {"event_loops", resources_.event_loops},
                          {"cache_bytes", resources_.read_cache_bytes},
                          {"max_connections", resources_.connections}});
    fmt::print("cairn is serving {}\n{}{}", front_.url, describe_store(store_),
               describe_access(front_.url, front_.options.region, credentials));
    std::fflush(stdout);
  }

  // Connections beyond the limit wait in the kernel's queue.
  Task<> accept_connections() {
    while (!stopping_) {
      size_t open = 0;
      for (const auto& worker : workers_) open += worker->connections();
      if (open < resources_.connections) {
        const auto socket = co_await front_.listener->accept();
        if (socket) {
          (*std::ranges::min_element(workers_, {}, &Worker::connections))->adopt(*socket);
          continue;
        }
        static log::Throttle throttle;
        if (!stopping_ && throttle.allows()) log::warning("a connection was lost", {{"cause", socket.error().message}});
      }
      co_await sleep_for(kAcceptPause);
    }
  }

  bool has_served_since(Instant instant) const {
    return std::ranges::any_of(workers_, [&](const auto& worker) { return worker->has_served_since(instant); });
  }

  config::Limits limits_;
  Resources resources_;
  Front front_;
  LocalStore& store_;
  storage::Segments segments_;
  storage::ReadCache cache_;
  HashPools hashes_;
  gateway::Users users_;
  storage::Upkeep upkeep_;
  storage::LocalAdministration administration_;
  std::vector<std::unique_ptr<Worker>> workers_;
  bool stopping_ = false;
};

// What must outlive the event loop's last task.
struct Parts {
  Metrics metrics;
  std::unique_ptr<LocalStore> store;
  std::optional<metadata::IdSource> ids;
  std::optional<Server> server;
};

Task<Result<void>> assemble_and_run(const ServerPlan& plan, Parts& parts) {
  const Resources resources = Resources::divide(Machine::of_this_process(), plan.settings);
  Front front = CAIRN_TRY(Front::open(plan.settings));
  parts.store = CAIRN_TRY(co_await open_store(plan, resources, parts.metrics));
  parts.ids.emplace(parts.store->metadata());
  storage::WriterId writer{};
  if (!parts.store->metadata().read_only_cause()) writer = storage::WriterId{CAIRN_TRY(co_await parts.ids->next())};
  parts.server.emplace(plan, resources, std::move(front), *parts.store, writer, *parts.ids, parts.metrics);
  co_return co_await parts.server->run();
}

}  // namespace

Result<void> run_server(const ServerPlan& plan) {
  std::signal(SIGPIPE, SIG_IGN);  // a closed log must not end the server
  EventLoop loop;
  Parts parts;
  return loop.run(assemble_and_run(plan, parts));
}

Result<std::string> format_store(const ServerPlan& plan) {
  EventLoop loop;
  Metrics metrics;
  const Resources resources = Resources::divide(Machine::of_this_process(), plan.settings);
  const auto store = CAIRN_TRY_SYNC(loop.run(open_store(plan, resources, metrics)));
  return describe_store(*store);
}

Result<void> restore_metadata(const ServerPlan& plan, const std::filesystem::path& backup) {
  const Resources resources = Resources::divide(Machine::of_this_process(), plan.settings);
  return EventLoop().run(LocalStore::restore(store_options(plan, resources), backup));
}

}  // namespace cairn::cli
