#include "tests/chaos/tally.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>

#include "absl/log/check.h"
#include "absl/strings/str_format.h"

namespace tactus::chaos {
namespace {

struct Total {
  std::string_view what() const { return name.data(); }

  std::array<char, 64> name;
  int64_t amount;
};
using Totals = std::array<Total, 128>;

Totals* totals = nullptr;

}  // namespace

void ShareTally() {
  void* memory = mmap(nullptr, sizeof(Totals), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED);
  totals = static_cast<Totals*>(memory);
}

void Count(std::string_view what, int64_t amount) {
  const auto total = std::ranges::find_if(
      *totals, [&](const Total& each) { return each.what() == what || each.name[0] == 0; });
  CHECK(total != totals->end() && what.size() < total->name.size());
  what.copy(total->name.data(), what.size());
  total->amount += amount;
}

void PrintTally() {
  std::ranges::sort(*totals, {}, &Total::what);
  for (const Total& total : *totals) {
    if (total.amount != 0) absl::PrintF("%12d  %s\n", total.amount, total.what());
  }
}

}  // namespace tactus::chaos
