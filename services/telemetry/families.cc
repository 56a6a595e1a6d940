#include "services/telemetry/families.h"

#include <limits>
#include <utility>

#include "services/telemetry/process.h"

namespace tactus {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;

const std::chrono::system_clock::time_point kProcessStart = std::chrono::system_clock::now();

MetricFamily GaugeFamily(std::string name, std::string help, int64_t value) {
  return {std::move(name), std::move(help), MetricType::Gauge, {{.gauge = {static_cast<double>(value)}}}};
}

}  // namespace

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

}  // namespace tactus
