#include "tests/bench/load/pinned_process.h"

#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <fstream>
#include <optional>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"

namespace tactus::bench {
namespace {

namespace fs = std::filesystem;

fs::path MakeFolder() {
  std::string path = fs::temp_directory_path() / "tactus-load-XXXXXX";
  PCHECK(mkdtemp(path.data()) != nullptr);
  return path;
}

// As they were before any thread was pinned.
const cpu_set_t& AllCores() {
  static const cpu_set_t all = [] {
    cpu_set_t cores;
    PCHECK(sched_getaffinity(0, sizeof(cores), &cores) == 0);
    CHECK_GE(CPU_COUNT(&cores), 2) << "the server needs a core of its own";
    return cores;
  }();
  return all;
}

int LastCore() {
  int last = CPU_SETSIZE - 1;
  while (!CPU_ISSET(last, &AllCores())) --last;
  return last;
}

// A child gets the cores of the thread that starts it.
std::unique_ptr<e2e::Process> StartOnLastCore(const std::vector<std::string>& argv, const fs::path& folder) {
  cpu_set_t one{};
  CPU_SET(LastCore(), &one);
  PCHECK(sched_setaffinity(0, sizeof(one), &one) == 0);
  auto process = std::make_unique<e2e::Process>(argv, folder);
  cpu_set_t others = AllCores();
  CPU_CLR(LastCore(), &others);
  PCHECK(sched_setaffinity(0, sizeof(others), &others) == 0);
  return process;
}

}  // namespace

PinnedProcess::PinnedProcess() : folder_(MakeFolder()) {}

PinnedProcess::~PinnedProcess() {
  process_.reset();
  fs::remove_all(folder_);
}

std::string PinnedProcess::Start(const std::vector<std::string>& argv) {
  process_ = StartOnLastCore(argv, folder_);
  const std::optional<std::string> line = process_->ReadLine();
  CHECK(line.has_value()) << process_->Finish();
  return *line;
}

double PinnedProcess::CpuSeconds() const {
  clockid_t clock = 0;
  timespec time{};
  CHECK(clock_getcpuclockid(process_->pid(), &clock) == 0 && clock_gettime(clock, &time) == 0);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

double PinnedProcess::ResidentBytes() const {
  double mapped = 0, resident = 0, of_files = 0;
  CHECK(std::ifstream(absl::StrCat("/proc/", process_->pid(), "/statm")) >> mapped >> resident >> of_files);
  // Pages of the program itself come in as they are first used, and are no match's.
  return (resident - of_files) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

double PinnedProcess::IdleSeconds() {
  std::ifstream stat("/proc/stat");
  const std::string name = absl::StrCat("cpu", LastCore());
  for (std::string word; stat >> word && word != name;) {
  }
  double user = 0, niced = 0, system = 0, idle = 0, waiting = 0;
  CHECK(stat >> user >> niced >> system >> idle >> waiting);
  return (idle + waiting) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

}  // namespace tactus::bench
