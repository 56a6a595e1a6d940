#include "services/telemetry/metrics.h"

#include <limits>
#include <utility>
#include <vector>

#include "prometheus/text_serializer.h"
#include "services/telemetry/process.h"
#include "services/telemetry/version.h"

namespace tactus {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;

const std::chrono::system_clock::time_point kProcessStart = std::chrono::system_clock::now();

// These turn figures that are kept elsewhere into prometheus-cpp's, at the time of a scrape.

MetricFamily GaugeFamily(std::string name, std::string help, int64_t value) {
  return {std::move(name), std::move(help), MetricType::Gauge, {{.gauge = {static_cast<double>(value)}}}};
}

MetricFamily CounterFamily(std::string name, std::string help, double value) {
  return {std::move(name), std::move(help), MetricType::Counter, {{.counter = {value}}}};
}

MetricFamily HistogramFamily(std::string name, std::string help, const DurationHistogram& histogram) {
  constexpr const auto& kBounds = DurationHistogram::kBounds;
  prometheus::ClientMetric::Histogram out{.sample_sum = Seconds(histogram.Sum())};
  for (size_t i = 0; i <= kBounds.size(); ++i) {
    out.sample_count += histogram.CountIn(i);
    out.bucket.push_back({out.sample_count, i < kBounds.size()
                                                ? Seconds(std::chrono::microseconds(kBounds[i]))
                                                : std::numeric_limits<double>::infinity()});
  }
  return {std::move(name), std::move(help), MetricType::Histogram, {{.histogram = std::move(out)}}};
}

// Under the names that every Prometheus library gives them.
std::vector<MetricFamily> ProcessFamilies() {
  const ProcessFigures process = ReadProcessFigures();
  return {CounterFamily("process_cpu_seconds_total", "User and system CPU time.", process.cpu_seconds),
          GaugeFamily("process_resident_memory_bytes", "Resident memory.", process.resident_bytes),
          GaugeFamily("process_virtual_memory_bytes", "Virtual memory.", process.virtual_bytes),
          GaugeFamily("process_threads", "Threads.", process.threads),
          GaugeFamily("process_open_fds", "Open file descriptors.", process.open_files),
          GaugeFamily("process_max_fds", "The limit on open file descriptors.", process.max_files),
          GaugeFamily("process_start_time_seconds", "When the process started, in Unix time.",
                      std::chrono::system_clock::to_time_t(kProcessStart))};
}

}  // namespace

SeriesRegistry::Counters& SeriesRegistry::AddCounters(const std::string& name, const std::string& help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry_);
}

SeriesRegistry::Gauges& SeriesRegistry::AddGauges(const std::string& name, const std::string& help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry_);
}

Metrics::Metrics() {
  store_healthy.Set(1);
  // A series that starts at 1 would hide its first event from rate().
  for (const std::string_view state : {"running", "paused", "idle", "ended", "failed"}) AddWorlds(state, 0);
  for (const std::string_view mode : {"ghost", "lockstep", "rollback", "relay", "watcher"})
    AddClients(mode, 0);
  for (const char* result : {"ok", "failed"}) recoveries_.Add({{"result", result}});
  for (const char* reason :
       {"left", "gone", "refused", "denied", "world_ended", "bad_message", "wrong_types", "too_fast",
        "no_hello", "not_reading", "not_acknowledging", "silent", "replaced", "no_memory"})
    disconnects_.Add({{"reason", reason}});
  Counters& ignored =
      AddCounters("tactus_ignored_datagrams_total", "Datagrams that came and were not used, by reason.");
  for (const char* reason : {"no_stream", "forged", "replayed", "new_address", "too_fast"})
    ignored_datagrams_.push_back(&ignored.Add({{"reason", reason}}));
}

std::string Metrics::Text() const {
  const std::vector<MetricFamily> striped = {
      HistogramFamily("tactus_tick_duration_seconds", "Time that one tick of one world took.", ticks),
      HistogramFamily("tactus_tick_lateness_seconds",
                      "How long after it was due a running world's tick began.", lateness),
      SystemsFamily(),
      HistogramFamily("tactus_snapshot_encode_duration_seconds",
                      "Time to encode one state for all its clients.", encodings),
      HistogramFamily("tactus_journal_commit_duration_seconds", "Time that one group commit took.", commits),
      HistogramFamily("tactus_checkpoint_duration_seconds",
                      "Time to hash, compress and store one batch of checkpoints.", checkpoint_batches),
      CounterFamily("tactus_snapshot_bytes_total", "Bytes of snapshots sent to clients.",
                    static_cast<double>(snapshot_bytes.Total())),
      CounterFamily("tactus_sent_bytes_total", "Bytes of all messages and datagrams sent to clients.",
                    static_cast<double>(sent_bytes.Total())),
      HistogramFamily("tactus_datagram_round_trip_seconds",
                      "Each datagram client's round trip, twice a second.", round_trips),
      CounterFamily("tactus_sent_datagrams_total", "Datagrams sent to clients.",
                    static_cast<double>(sent_datagrams.Total())),
      CounterFamily("tactus_lost_datagrams_total", "Those of them that clients did not get.",
                    static_cast<double>(lost_datagrams.Total())),
      CounterFamily("tactus_received_datagrams_total", "Datagrams from clients that were used.",
                    static_cast<double>(received_datagrams.Total()))};
  std::string text;
  for (const auto& families : {registry_.Collect(), striped, ProcessFamilies()})
    text += prometheus::TextSerializer().Serialize(families);
  return text;
}

MetricFamily Metrics::SystemsFamily() const {
  MetricFamily family{"tactus_system_seconds_total", "Time spent in each system, from a sample of ticks.",
                      MetricType::Counter};
  const std::lock_guard lock(systems_mutex_);
  for (const auto& [name, time] : systems_)
    family.metric.push_back({{{"system", name}}, {Seconds(std::chrono::nanoseconds(time.Total()))}});
  return family;
}

void Metrics::Describe(const ServerFacts& facts) {
  build_.Add({{"version", std::string(kVersion)},
              {"rules_version", std::to_string(facts.rules_version)},
              {"game", facts.game},
              {"game_version", std::to_string(facts.game_version)}},
             1.0);
  workers_.Set(facts.workers);
  limits_.Add({{"resource", "worlds"}}).Set(facts.max_worlds);
  limits_.Add({{"resource", "entities"}}).Set(facts.max_entities);
  limits_.Add({{"resource", "streams"}}).Set(facts.max_streams);
}

StripedCounter& Metrics::TimeOfSystem(std::string_view name) {
  const std::lock_guard lock(systems_mutex_);
  return systems_[std::string(name)];
}

void Metrics::RecordDisconnect(std::string_view reason) {
  disconnects_.Add({{"reason", std::string(reason)}}).Increment();
}

void Metrics::RecordRpc(std::string_view method, absl::StatusCode code) {
  rpcs_.Add({{"method", std::string(method)}, {"code", absl::StatusCodeToString(code)}}).Increment();
}

void Metrics::RecordRecovery(bool succeeded) {
  recoveries_.Add({{"result", succeeded ? "ok" : "failed"}}).Increment();
}

void Metrics::AddWorlds(std::string_view state, int64_t change) {
  worlds_.Add({{"state", std::string(state)}}).Increment(change);
}

void Metrics::AddClients(std::string_view mode, int64_t change) {
  clients_.Add({{"mode", std::string(mode)}}).Increment(change);
}

}  // namespace tactus
