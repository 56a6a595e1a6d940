#include "services/telemetry/metrics.h"

#include <exception>

#include "absl/strings/str_cat.h"
#include "prometheus/counter.h"
#include "prometheus/exposer.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"
#include "prometheus/text_serializer.h"

namespace tactus {
namespace {

double Seconds(std::chrono::nanoseconds duration) { return std::chrono::duration<double>(duration).count(); }

}  // namespace

struct Metrics::Series {
  prometheus::Family<prometheus::Counter>& Counters(const std::string& name, const std::string& help) const {
    return prometheus::BuildCounter().Name(name).Help(help).Register(*registry);
  }
  prometheus::Family<prometheus::Gauge>& Gauges(const std::string& name, const std::string& help) const {
    return prometheus::BuildGauge().Name(name).Help(help).Register(*registry);
  }
  prometheus::Histogram& Durations(const std::string& name, const std::string& help) const {
    const prometheus::Histogram::BucketBoundaries seconds = {1e-5, 5e-5, 1e-4,  2.5e-4, 5e-4, 1e-3, 2.5e-3,
                                                             5e-3, 0.01, 0.025, 0.05,   0.1,  0.25, 1};
    return prometheus::BuildHistogram().Name(name).Help(help).Register(*registry).Add({}, seconds);
  }

  std::shared_ptr<prometheus::Registry> registry = std::make_shared<prometheus::Registry>();
  prometheus::Histogram& ticks =
      Durations("tactus_tick_duration_seconds", "Time that one tick of one world took.");
  prometheus::Histogram& lateness =
      Durations("tactus_tick_lateness_seconds", "How long after it was due a running world's tick began.");
  prometheus::Counter& skipped_ticks =
      Counters("tactus_skipped_ticks_total", "Ticks' worth of real time that worlds gave up catching up.")
          .Add({});
  prometheus::Histogram& encodings =
      Durations("tactus_snapshot_encode_duration_seconds", "Time to encode one state for all its clients.");
  prometheus::Counter& snapshot_bytes =
      Counters("tactus_snapshot_bytes_total", "Bytes of snapshots written to streams.").Add({});
  prometheus::Counter& dropped_log_entries =
      Counters("tactus_dropped_log_entries_total", "Admin log entries that could not be stored.").Add({});
  prometheus::Family<prometheus::Counter>& rpcs =
      Counters("tactus_rpcs_total", "Finished calls, by method and code.");
  prometheus::Family<prometheus::Gauge>& worlds = Gauges("tactus_worlds", "Worlds, by state.");
  prometheus::Gauge& entities =
      Gauges("tactus_entities", "Entities in all worlds that have not failed.").Add({});
  prometheus::Gauge& streams = Gauges("tactus_streams", "Open StreamSnapshots and Play streams.").Add({});
  prometheus::Gauge& play_clients =
      Gauges("tactus_play_clients", "Play streams that have not ended.").Add({});
  prometheus::Family<prometheus::Counter>& disconnects =
      Counters("tactus_play_disconnects_total", "Play streams that ended, by reason.");
  prometheus::Counter& late_inputs =
      Counters("tactus_late_inputs_total", "Inputs that came after their tick had run.").Add({});
  prometheus::Counter& dropped_inputs =
      Counters("tactus_dropped_inputs_total", "Inputs that were too far ahead, or for another epoch.")
          .Add({});
  prometheus::Counter& desyncs =
      Counters("tactus_desyncs_total", "Times that a client's state was found to be wrong.").Add({});
  prometheus::Histogram& commits =
      Durations("tactus_journal_commit_duration_seconds", "Time that one group commit took.");
  prometheus::Counter& journal_bytes =
      Counters("tactus_journal_bytes_total", "Bytes of frames and receipts stored, before compression.")
          .Add({});
  prometheus::Gauge& journal_lag =
      Gauges("tactus_journal_lag_seconds", "Age of the oldest frame that is not durable.").Add({});
  prometheus::Counter& checkpoints = Counters("tactus_checkpoints_total", "Checkpoints stored.").Add({});
  prometheus::Counter& store_errors =
      Counters("tactus_store_errors_total",
               "Failed commits, checkpoints, renewals of leases and searches for worlds.")
          .Add({});
  prometheus::Gauge& store_healthy =
      Gauges("tactus_store_healthy", "0 while changes are refused because of the store.").Add({}, 1.0);
  prometheus::Family<prometheus::Counter>& recoveries =
      Counters("tactus_recoveries_total", "Worlds taken up from the store, by result.");
  std::unique_ptr<prometheus::Exposer> exposer;
};

Metrics::Metrics() : series_(std::make_unique<Series>()) {
  for (const std::string_view state : {"running", "paused", "idle", "ended", "failed"}) AddWorlds(state, 0);
}

Metrics::~Metrics() = default;

absl::StatusOr<int> Metrics::Serve(const std::string& address) {
  try {
    series_->exposer = std::make_unique<prometheus::Exposer>(address);
  } catch (const std::exception&) {
    return absl::UnavailableError(absl::StrCat("cannot serve metrics on ", address,
                                               ": the port is in use, or the address is not this machine's"));
  }
  series_->exposer->RegisterCollectable(series_->registry);
  return series_->exposer->GetListeningPorts().front();
}

void Metrics::StopServing() { series_->exposer.reset(); }

std::string Metrics::Text() const {
  return prometheus::TextSerializer().Serialize(series_->registry->Collect());
}

void Metrics::RecordTick(std::chrono::nanoseconds duration) { series_->ticks.Observe(Seconds(duration)); }
void Metrics::RecordLateness(std::chrono::nanoseconds lateness) {
  series_->lateness.Observe(Seconds(lateness));
}
void Metrics::RecordSkippedTicks(int64_t count) { series_->skipped_ticks.Increment(count); }
void Metrics::RecordSnapshotEncoding(std::chrono::nanoseconds duration) {
  series_->encodings.Observe(Seconds(duration));
}
void Metrics::RecordSnapshotBytes(int64_t bytes) { series_->snapshot_bytes.Increment(bytes); }
void Metrics::RecordDroppedLogEntries(int64_t count) { series_->dropped_log_entries.Increment(count); }

void Metrics::RecordLateInput() { series_->late_inputs.Increment(); }
void Metrics::RecordDroppedInput() { series_->dropped_inputs.Increment(); }
void Metrics::RecordDesync() { series_->desyncs.Increment(); }
void Metrics::RecordDisconnect(std::string_view reason) {
  series_->disconnects.Add({{"reason", std::string(reason)}}).Increment();
}

void Metrics::RecordRpc(std::string_view method, absl::StatusCode code) {
  series_->rpcs.Add({{"method", std::string(method)}, {"code", absl::StatusCodeToString(code)}}).Increment();
}

void Metrics::RecordCommit(std::chrono::nanoseconds duration, int64_t bytes) {
  series_->commits.Observe(Seconds(duration));
  series_->journal_bytes.Increment(bytes);
}
void Metrics::RecordCheckpoints(int64_t count) { series_->checkpoints.Increment(count); }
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
void Metrics::AddEntities(int64_t change) { series_->entities.Increment(change); }
void Metrics::AddStreams(int64_t change) { series_->streams.Increment(change); }
void Metrics::AddPlayClients(int64_t change) { series_->play_clients.Increment(change); }

}  // namespace tactus
