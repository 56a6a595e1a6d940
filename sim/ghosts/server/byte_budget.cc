#include "sim/ghosts/server/byte_budget.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "sim/ghosts/model/section_rows.h"

namespace tactus {
namespace {

// Once a snapshot fits, it tries at most this many sizes in all to use the budget better.
constexpr int kMaxTries = 4;

const GhostSection* SectionIn(const GhostSnapshot* snapshot, const GhostSection& section) {
  return snapshot == nullptr ? nullptr : snapshot->FindSection(section.layout->key());
}

// Calls fn(row, its row in `old` or kNoRow).
template <class Fn>
void ForEachRow(const GhostSection& section, const GhostSection* old, Fn fn) {
  PairRows(*section.ids, IdsOf(old), [&](uint32_t row, uint32_t old_row) {
    if (row != kNoRow) fn(row, old_row);
  });
}

// Null if no row is left.
std::shared_ptr<const GhostSection> WithRowsWaiting(const GhostSection& section, const GhostSection* old,
                                                    std::span<const uint8_t> waits) {
  std::vector<GhostRef> rows;
  std::vector<uint8_t> held;
  ForEachRow(section, old, [&](uint32_t row, uint32_t old_row) {
    if (waits[row] != 0 && old_row == kNoRow) return;
    rows.push_back(waits[row] != 0 ? GhostRef{old, old_row} : GhostRef{&section, row});
    held.push_back(waits[row]);
  });
  if (rows.empty()) return nullptr;
  GhostSection cut = GatherRows(rows);
  if (rows.size() == section.size()) cut.ids = section.ids;
  if (std::ranges::count(held, 1) > 0) cut.held = std::move(held);
  return std::make_shared<GhostSection>(std::move(cut));
}

}  // namespace

std::shared_ptr<const GhostSnapshot> ByteBudget::Fit(const Request& request) {
  size_t whole_bytes = 0;
  if (waiting_.empty()) {
    whole_bytes = request.measure(request.relevant);
    if (whole_bytes <= request.max_bytes) return request.relevant;
  }
  ListCandidates(request);
  // Aims a little under, so that the next try usually fits.
  const auto scaled = [&](size_t count, size_t bytes) {
    return static_cast<size_t>(uint64_t{count} * request.max_bytes * 31 / 32 / std::max<size_t>(bytes, 1));
  };

  // `fitting` is known to fit, or is the least that may be sent; `too_many` is known not to.
  std::shared_ptr<const GhostSnapshot> best;
  size_t fitting = std::min<size_t>(1, candidates_.size());
  size_t too_many = candidates_.size() + 1;
  size_t guess = whole_bytes == 0 ? last_count_ : scaled(candidates_.size(), whole_bytes);
  for (int tries = 1;; ++tries) {
    const size_t count = std::clamp(guess, fitting, too_many - 1);
    std::shared_ptr<const GhostSnapshot> snapshot = Cut(request, count);
    const size_t bytes = request.measure(snapshot);
    if (bytes <= request.max_bytes || count == fitting) {
      best = std::move(snapshot);
      fitting = count;
    } else {
      too_many = count;
    }
    guess = best == nullptr && tries >= kMaxTries ? count / 2 : scaled(count, bytes);
    if (best != nullptr && (tries >= kMaxTries || std::min(guess, too_many - 1) <= fitting + fitting / 16))
      break;
  }
  last_count_ = fitting;
  waiting_.assign(candidates_.begin() + static_cast<ptrdiff_t>(fitting), candidates_.end());
  std::ranges::sort(waiting_, std::less(), &Candidate::ghost);
  return best;
}

void ByteBudget::ListCandidates(const Request& request) {
  candidates_.clear();
  for (uint32_t index = 0; index < request.relevant->sections.size(); ++index) {
    const GhostSection& section = *request.relevant->sections[index];
    const GhostSection* old = SectionIn(request.baseline, section);
    if (old == &section) continue;
    ForEachRow(section, old, [&](uint32_t row, uint32_t old_row) {
      const Entity ghost = (*section.ids)[row];
      const bool can_wait = old_row == kNoRow
                                ? request.last_sent == nullptr || !request.last_sent->Find(ghost)
                                : !section.RowEquals(row, *old, old_row);
      if (!can_wait) return;
      const auto waited = std::ranges::lower_bound(waiting_, ghost, std::less(), &Candidate::ghost);
      const uint64_t earned = waited != waiting_.end() && waited->ghost == ghost ? waited->priority : 0;
      candidates_.push_back(
          {earned + request.urgency(ghost), ghost, index, row, old_row == kNoRow && request.is_spawn(ghost)});
    });
  }
  std::ranges::sort(candidates_, std::less(), [](const Candidate& candidate) {
    return std::tuple(~candidate.priority, candidate.ghost);
  });
}

std::shared_ptr<const GhostSnapshot> ByteBudget::Cut(const Request& request, size_t count) const {
  const GhostSnapshot& relevant = *request.relevant;
  if (count == candidates_.size()) return request.relevant;
  GhostSnapshot cut{relevant.frame, relevant.tick, relevant.paused};
  std::vector<std::vector<uint8_t>> waits(relevant.sections.size());
  for (const Candidate& candidate : std::span(candidates_).subspan(count)) {
    waits[candidate.section].resize(relevant.sections[candidate.section]->size());
    waits[candidate.section][candidate.row] = 1;
    if (candidate.is_spawn) cut.delayed_spawns.push_back(candidate.ghost);
  }
  std::ranges::sort(cut.delayed_spawns);
  for (size_t index = 0; index < waits.size(); ++index) {
    std::shared_ptr<const GhostSection> section = relevant.sections[index];
    if (!waits[index].empty())
      section = WithRowsWaiting(*section, SectionIn(request.baseline, *section), waits[index]);
    if (section != nullptr) cut.sections.push_back(std::move(section));
  }
  return std::make_shared<GhostSnapshot>(std::move(cut));
}

}  // namespace tactus
