#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "prometheus/counter.h"
#include "prometheus/gauge.h"
#include "prometheus/registry.h"
#include "services/telemetry/striped.h"

namespace tactus {

// What stays the same while a server runs.
struct ServerFacts {
  int64_t rules_version = 0;
  std::string game;
  int64_t game_version = 0;
  int64_t workers = 0;
  int64_t max_worlds = 0;
  int64_t max_entities = 0;
  int64_t max_streams = 0;
};

// Makes the series that prometheus-cpp keeps, each from its name and its help text.
class SeriesRegistry {
 protected:
  using Counter = prometheus::Counter;
  using Gauge = prometheus::Gauge;
  using Counters = prometheus::Family<Counter>;
  using Gauges = prometheus::Family<Gauge>;

  Counters& AddCounters(const std::string& name, const std::string& help);
  Gauges& AddGauges(const std::string& name, const std::string& help);
  // These two have no labels.
  Counter& AddCounter(const std::string& name, const std::string& help) {
    return AddCounters(name, help).Add({});
  }
  Gauge& AddGauge(const std::string& name, const std::string& help) { return AddGauges(name, help).Add({}); }

  prometheus::Registry registry_;
};

// What a server counts, for Prometheus. No label holds a world or a player. Safe from any thread.
class Metrics : private SeriesRegistry {
 public:
  enum class IgnoredDatagram : uint8_t { kNoStream, kForged, kReplayed, kNewAddress, kTooFast };

  Metrics();

  // In Prometheus's text format.
  std::string Text() const;

  // The series that have labels. The labels are those in docs/operations.md.

  void Describe(const ServerFacts& facts);
  // The nanoseconds spent in the system with this name. It lasts as long as this object.
  StripedCounter& TimeOfSystem(std::string_view name);
  void RecordDisconnect(std::string_view reason);
  void RecordRpc(std::string_view method, absl::StatusCode code);
  void RecordRecovery(bool succeeded);
  // It takes no lock, since anyone can send junk.
  void RecordIgnored(IgnoredDatagram reason) { ignored_datagrams_[static_cast<size_t>(reason)]->Increment(); }
  // Each takes the change in a total.
  void AddWorlds(std::string_view state, int64_t change);
  void AddClients(std::string_view mode, int64_t change);

  // The series that have none, which take no lock. Text gives the striped ones their names and help.

  DurationHistogram ticks;
  DurationHistogram lateness;
  DurationHistogram encodings;
  DurationHistogram commits;
  DurationHistogram checkpoint_batches;
  StripedCounter snapshot_bytes;
  StripedCounter sent_bytes;
  DurationHistogram round_trips;
  StripedCounter sent_datagrams;
  StripedCounter lost_datagrams;
  StripedCounter received_datagrams;
  Gauge& ready = AddGauge("tactus_ready", "0 while the server recovers, drains or cannot use its store.");
  Gauge& entities = AddGauge("tactus_entities", "Entities in all worlds that have not failed.");
  Gauge& streams = AddGauge("tactus_streams", "Open StreamSnapshots and Play streams.");
  Gauge& datagram_clients =
      AddGauge("tactus_datagram_clients", "Those of the streams whose play goes by datagram.");
  Gauge& journal_lag = AddGauge("tactus_journal_lag_seconds", "Age of the oldest frame that is not durable.");
  Gauge& store_healthy =
      AddGauge("tactus_store_healthy", "0 while changes are refused because of the store.");
  Gauge& memory_budget = AddGauge("tactus_memory_budget_bytes", "The size of the memory budget.");
  Gauge& memory_used = AddGauge("tactus_memory_used_bytes", "What is taken of the memory budget.");
  Gauge& stuck_threads =
      AddGauge("tactus_stuck_threads", "Threads that are still in a frame that was given up.");
  Counter& skipped_ticks =
      AddCounter("tactus_skipped_ticks_total", "Ticks' worth of real time that worlds gave up catching up.");
  Counter& dropped_log_entries =
      AddCounter("tactus_dropped_log_entries_total", "Admin log entries that could not be stored.");
  Counter& late_inputs = AddCounter("tactus_late_inputs_total", "Inputs that came after their tick had run.");
  Counter& dropped_inputs =
      AddCounter("tactus_dropped_inputs_total", "Inputs that were too far ahead, or for another epoch.");
  Counter& fallbacks =
      AddCounter("tactus_datagram_fallbacks_total", "Times that a client's play went back to its stream.");
  Counter& desyncs = AddCounter("tactus_desyncs_total", "Times that a client's state was found to be wrong.");
  Counter& journal_bytes =
      AddCounter("tactus_journal_bytes_total", "Bytes of frames and receipts stored, before compression.");
  Counter& checkpoints = AddCounter("tactus_checkpoints_total", "Checkpoints stored.");
  Counter& store_errors =
      AddCounter("tactus_store_errors_total",
                 "Failed commits, checkpoints, renewals of leases and searches for worlds.");

 private:
  prometheus::MetricFamily SystemsFamily() const;

  Gauges& build_ = AddGauges("tactus_build_info", "Always 1. The labels say what is running.");
  Gauge& workers_ = AddGauge("tactus_workers", "Threads that tick worlds.");
  Gauges& limits_ = AddGauges("tactus_limit", "The most that the server takes on, by resource.");
  Gauges& worlds_ = AddGauges("tactus_worlds", "Worlds, by state.");
  Gauges& clients_ = AddGauges("tactus_clients", "Streams that follow a world, by mode.");
  Counters& rpcs_ = AddCounters("tactus_rpcs_total", "Finished calls, by method and code.");
  Counters& disconnects_ =
      AddCounters("tactus_play_disconnects_total", "Play streams that ended, by reason.");
  Counters& recoveries_ =
      AddCounters("tactus_recoveries_total", "Worlds taken up from the store, by result.");
  // By IgnoredDatagram.
  std::vector<Counter*> ignored_datagrams_;

  mutable std::mutex systems_mutex_;
  std::map<std::string, StripedCounter> systems_;
};

// A duration in Prometheus's unit.
inline double Seconds(std::chrono::nanoseconds duration) {
  return std::chrono::duration<double>(duration).count();
}

}  // namespace tactus
