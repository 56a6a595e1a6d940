// Turns figures that are kept elsewhere into prometheus-cpp's, at the time of a scrape.
#pragma once

#include <string>
#include <vector>

#include "prometheus/metric_family.h"
#include "services/telemetry/striped.h"

namespace tactus {

prometheus::MetricFamily CounterFamily(std::string name, std::string help, double value);
prometheus::MetricFamily HistogramFamily(std::string name, std::string help,
                                         const DurationHistogram& histogram);
// Under the names that every Prometheus library gives them.
std::vector<prometheus::MetricFamily> ProcessFamilies();

inline double Seconds(std::chrono::nanoseconds duration) {
  return std::chrono::duration<double>(duration).count();
}

}  // namespace tactus
