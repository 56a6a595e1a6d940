#include "services/telemetry/metrics.h"

#include <map>
#include <mutex>
#include <vector>

#include "prometheus/counter.h"
#include "prometheus/gauge.h"
#include "prometheus/registry.h"
#include "prometheus/text_serializer.h"
#include "services/telemetry/families.h"
#include "services/telemetry/version.h"

namespace tactus {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Gauge;
using prometheus::MetricFamily;

struct Metrics::Series {
  Family<Counter>& Counters(const std::string& name, const std::string& help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  }
  Family<Gauge>& Gauges(const std::string& name, const std::string& help) {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
  }
  MetricFamily CollectSystems();
  std::vector<MetricFamily> CollectStriped();

  DurationHistogram ticks;
  DurationHistogram lateness;
  DurationHistogram encodings;
  DurationHistogram commits;
  DurationHistogram checkpoint_batches;
  StripedCounter snapshot_bytes;
  StripedCounter sent_bytes;
  std::mutex systems_mutex;
  std::map<std::string, StripedCounter, std::less<>> systems;

  prometheus::Registry registry;
  Family<Gauge>& build = Gauges("tactus_build_info", "Always 1. The labels say what is running.");
  Gauge& ready =
      Gauges("tactus_ready", "0 while the server recovers, drains or cannot use its store.").Add({});
  Gauge& workers = Gauges("tactus_workers", "Threads that tick worlds.").Add({});
  Family<Gauge>& limits = Gauges("tactus_limit", "The most that the server takes on, by resource.");
  Family<Gauge>& worlds = Gauges("tactus_worlds", "Worlds, by state.");
  Gauge& entities = Gauges("tactus_entities", "Entities in all worlds that have not failed.").Add({});
  Gauge& streams = Gauges("tactus_streams", "Open StreamSnapshots and Play streams.").Add({});
  Family<Gauge>& clients = Gauges("tactus_clients", "Streams that follow a world, by mode.");
  Counter& skipped_ticks =
      Counters("tactus_skipped_ticks_total", "Ticks' worth of real time that worlds gave up catching up.")
          .Add({});
  Counter& dropped_log_entries =
      Counters("tactus_dropped_log_entries_total", "Admin log entries that could not be stored.").Add({});
  Family<Counter>& rpcs = Counters("tactus_rpcs_total", "Finished calls, by method and code.");
  Family<Counter>& disconnects =
      Counters("tactus_play_disconnects_total", "Play streams that ended, by reason.");
  Counter& late_inputs =
      Counters("tactus_late_inputs_total", "Inputs that came after their tick had run.").Add({});
  Counter& dropped_inputs =
      Counters("tactus_dropped_inputs_total", "Inputs that were too far ahead, or for another epoch.")
          .Add({});
  Counter& desyncs =
      Counters("tactus_desyncs_total", "Times that a client's state was found to be wrong.").Add({});
  Counter& journal_bytes =
      Counters("tactus_journal_bytes_total", "Bytes of frames and receipts stored, before compression.")
          .Add({});
  Gauge& journal_lag =
      Gauges("tactus_journal_lag_seconds", "Age of the oldest frame that is not durable.").Add({});
  Counter& checkpoints = Counters("tactus_checkpoints_total", "Checkpoints stored.").Add({});
  Counter& store_errors = Counters("tactus_store_errors_total",
                                   "Failed commits, checkpoints, renewals of leases and searches for worlds.")
                              .Add({});
  Gauge& store_healthy =
      Gauges("tactus_store_healthy", "0 while changes are refused because of the store.").Add({}, 1.0);
  Family<Counter>& recoveries =
      Counters("tactus_recoveries_total", "Worlds taken up from the store, by result.");
};

MetricFamily Metrics::Series::CollectSystems() {
  MetricFamily family{"tactus_system_seconds_total", "Time spent in each system, from a sample of ticks.",
                      prometheus::MetricType::Counter};
  const std::lock_guard lock(systems_mutex);
  for (const auto& [name, time] : systems)
    family.metric.push_back({{{"system", name}}, {Seconds(std::chrono::nanoseconds(time.Total()))}});
  return family;
}

std::vector<MetricFamily> Metrics::Series::CollectStriped() {
  return {
      HistogramFamily("tactus_tick_duration_seconds", "Time that one tick of one world took.", ticks),
      HistogramFamily("tactus_tick_lateness_seconds",
                      "How long after it was due a running world's tick began.", lateness),
      CollectSystems(),
      HistogramFamily("tactus_snapshot_encode_duration_seconds",
                      "Time to encode one state for all its clients.", encodings),
      HistogramFamily("tactus_journal_commit_duration_seconds", "Time that one group commit took.", commits),
      HistogramFamily("tactus_checkpoint_duration_seconds",
                      "Time to hash, compress and store one batch of checkpoints.", checkpoint_batches),
      CounterFamily("tactus_snapshot_bytes_total", "Bytes of snapshots written to streams.",
                    static_cast<double>(snapshot_bytes.Total())),
      CounterFamily("tactus_sent_bytes_total", "Bytes of all messages written to streams.",
                    static_cast<double>(sent_bytes.Total()))};
}

Metrics::Metrics() : series_(std::make_unique<Series>()) {
  // A series that starts at 1 would hide its first event from rate().
  for (const std::string_view state : {"running", "paused", "idle", "ended", "failed"}) AddWorlds(state, 0);
  for (const std::string_view mode : {"ghost", "lockstep", "rollback", "relay", "watcher"})
    AddClients(mode, 0);
  for (const char* result : {"ok", "failed"}) series_->recoveries.Add({{"result", result}});
  for (const char* reason :
       {"left", "gone", "refused", "denied", "world_ended", "bad_message", "wrong_types", "too_fast",
        "no_hello", "not_reading", "not_acknowledging", "silent", "replaced"})
    series_->disconnects.Add({{"reason", reason}});
}

Metrics::~Metrics() = default;

std::string Metrics::Text() const {
  std::string text;
  for (const auto& families : {series_->registry.Collect(), series_->CollectStriped(), ProcessFamilies()})
    text += prometheus::TextSerializer().Serialize(families);
  return text;
}

void Metrics::Describe(const ServerFacts& facts) {
  series_->build.Add({{"version", std::string(kVersion)},
                      {"rules_version", std::to_string(facts.rules_version)},
                      {"game", facts.game},
                      {"game_version", std::to_string(facts.game_version)}},
                     1.0);
  series_->workers.Set(facts.workers);
  series_->limits.Add({{"resource", "worlds"}}).Set(facts.max_worlds);
  series_->limits.Add({{"resource", "entities"}}).Set(facts.max_entities);
  series_->limits.Add({{"resource", "streams"}}).Set(facts.max_streams);
}

void Metrics::SetReady(bool ready) { series_->ready.Set(ready ? 1 : 0); }

void Metrics::RecordTick(std::chrono::nanoseconds duration) { series_->ticks.Observe(duration); }
void Metrics::RecordLateness(std::chrono::nanoseconds lateness) { series_->lateness.Observe(lateness); }
void Metrics::RecordSkippedTicks(int64_t count) { series_->skipped_ticks.Increment(count); }
void Metrics::RecordSnapshotEncoding(std::chrono::nanoseconds duration) {
  series_->encodings.Observe(duration);
}
void Metrics::RecordSnapshotBytes(int64_t bytes) { series_->snapshot_bytes.Add(bytes); }
void Metrics::RecordSentBytes(int64_t bytes) { series_->sent_bytes.Add(bytes); }
void Metrics::RecordDroppedLogEntries(int64_t count) { series_->dropped_log_entries.Increment(count); }
void Metrics::RecordLateInput() { series_->late_inputs.Increment(); }
void Metrics::RecordDroppedInput() { series_->dropped_inputs.Increment(); }
void Metrics::RecordDesync() { series_->desyncs.Increment(); }

StripedCounter& Metrics::TimeOfSystem(std::string_view name) {
  const std::lock_guard lock(series_->systems_mutex);
  return series_->systems[std::string(name)];
}
void Metrics::RecordDisconnect(std::string_view reason) {
  series_->disconnects.Add({{"reason", std::string(reason)}}).Increment();
}
void Metrics::RecordRpc(std::string_view method, absl::StatusCode code) {
  series_->rpcs.Add({{"method", std::string(method)}, {"code", absl::StatusCodeToString(code)}}).Increment();
}

void Metrics::RecordCommit(std::chrono::nanoseconds duration, int64_t bytes) {
  series_->commits.Observe(duration);
  series_->journal_bytes.Increment(bytes);
}
void Metrics::RecordCheckpoints(std::chrono::nanoseconds duration, int64_t count) {
  series_->checkpoint_batches.Observe(duration);
  series_->checkpoints.Increment(count);
}
void Metrics::RecordStoreError() { series_->store_errors.Increment(); }
void Metrics::RecordRecovery(bool succeeded) {
  series_->recoveries.Add({{"result", succeeded ? "ok" : "failed"}}).Increment();
}
void Metrics::SetStoreState(bool healthy, std::chrono::nanoseconds journal_lag) {
  series_->store_healthy.Set(healthy ? 1 : 0);
  series_->journal_lag.Set(Seconds(journal_lag));
}

void Metrics::AddWorlds(std::string_view state, int64_t change) {
  series_->worlds.Add({{"state", std::string(state)}}).Increment(change);
}
void Metrics::AddClients(std::string_view mode, int64_t change) {
  series_->clients.Add({{"mode", std::string(mode)}}).Increment(change);
}
void Metrics::AddEntities(int64_t change) { series_->entities.Increment(change); }
void Metrics::AddStreams(int64_t change) { series_->streams.Increment(change); }

}  // namespace tactus
