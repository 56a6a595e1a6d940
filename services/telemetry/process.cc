#include "services/telemetry/process.h"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <sstream>
#include <string>
#include <system_error>
#include <thread>

namespace tactus {
namespace {

namespace fs = std::filesystem;

int64_t CountOpenFiles() {
  int64_t count = 0;
  std::error_code error;
  for (fs::directory_iterator file("/proc/self/fd", error), end; !error && file != end; file.increment(error))
    ++count;
  return std::max<int64_t>(count - 1, 0);  // One is the listing's own.
}

// 0 for none, which version 2 writes as "max" and version 1 as -1.
int64_t CoresOfQuota(const fs::path& cgroup) {
  int64_t quota = 0;
  int64_t period = 0;
  if (std::ifstream both(cgroup / "cpu.max"); both) {
    both >> quota >> period;
  } else {
    std::ifstream(cgroup / "cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream(cgroup / "cpu/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
}

}  // namespace

ProcessFigures ReadProcessFigures() {
  ProcessFigures figures{.open_files = CountOpenFiles()};
  if (timespec cpu{}; clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu) == 0)
    figures.cpu_seconds = static_cast<double>(cpu.tv_sec) + static_cast<double>(cpu.tv_nsec) / 1e9;
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0)
    figures.max_files = static_cast<int64_t>(files.rlim_cur);
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    std::string key;
    int64_t value = 0;
    std::istringstream(line) >> key >> value;
    if (key == "VmRSS:") figures.resident_bytes = value << 10;
    if (key == "VmSize:") figures.virtual_bytes = value << 10;
    if (key == "Threads:") figures.threads = value;
  }
  return figures;
}

int UsableCores(const fs::path& cgroup) {
  int64_t cores = std::thread::hardware_concurrency();
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof(allowed), &allowed) == 0) cores = CPU_COUNT(&allowed);
  if (const int64_t quota = CoresOfQuota(cgroup); quota > 0) cores = std::min(cores, quota);
  return static_cast<int>(std::max<int64_t>(cores, 1));
}

}  // namespace tactus
