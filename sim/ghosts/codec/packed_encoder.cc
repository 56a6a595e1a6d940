#include "sim/ghosts/codec/packed_encoder.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "sim/base/prefetch.h"

namespace tactus {

void PackedEncoder::Prefetch(internal::SectionPrefetch& sections) const {
  encoded_.Prefetch();
  for (const auto& snapshot : owners_) internal::PrefetchAll(std::span(snapshot.get(), 1));
  encoded_.ForEach([&](const EncodedSection& encoded) {
    for (const GhostSection* old : encoded.baselines.sections) sections.Add(old);
  });
  for (const auto& snapshot : owners_) internal::PrefetchAll(std::span(snapshot->sections));
}

void PackedEncoder::BeginFrame() {
  encoded_.Clear();
  section_bits_.Clear();
  owners_.clear();
}

std::string PackedEncoder::Encode(const NumberedSnapshot& current,
                                  std::span<const NumberedSnapshot> baselines,
                                  std::span<const Entity> also_left, const GhostFates& fates,
                                  FieldWriter write_fields) {
  out_.Clear();
  has_owners_ = false;
  const GhostSnapshot& snapshot = *current.snapshot;
  const GhostSnapshot* const old = baselines.empty() ? nullptr : baselines[0].snapshot.get();
  const auto is_new = [&](const std::shared_ptr<const GhostSection>& section) {
    return old == nullptr ||
           old->FindSection(section->layout->key(), &section - snapshot.sections.data()) == nullptr;
  };
  const bool usual =
      WriteHeader(current, baselines, also_left, std::ranges::any_of(snapshot.sections, is_new));

  // The newest baseline's sections, as gaps between those that changed. One more gap reaches the end.
  uint64_t unchanged = 0;
  for (size_t i = 0; old != nullptr && i < old->sections.size(); ++i) {
    const GhostSection& was = *old->sections[i];
    const GhostSection* section = snapshot.FindSection(was.layout->key(), i);
    const bool same = section == &was && was.held.empty();
    const EncodedSection* encoded =
        section == nullptr || same ? nullptr
                                   : &EncodeSection(*section, i, current, baselines, fates, write_fields);
    if (same || (encoded != nullptr && !encoded->changed)) {
      ++unchanged;
      continue;
    }
    out_.Number(std::exchange(unchanged, 0));
    encoded == nullptr ? WriteEmptied(was, baselines, fates) : Append(*encoded);
  }
  if (unchanged > 0) out_.Number(unchanged);
  if (usual) return std::string(out_.bytes());

  for (const auto& section : snapshot.sections) {
    if (!is_new(section)) continue;
    out_.Flag(true);
    WriteLayoutKey(*section->layout);
    Append(EncodeSection(*section, 0, current, baselines, fates, write_fields));
  }
  out_.Flag(false);
  return std::string(out_.bytes());
}

bool PackedEncoder::WriteHeader(const NumberedSnapshot& current, std::span<const NumberedSnapshot> baselines,
                                std::span<const Entity> also_left, bool has_new_sections) {
  const GhostSnapshot& snapshot = *current.snapshot;
  const uint64_t age = baselines.empty() ? 0 : current.sequence - baselines[0].sequence;
  const uint64_t ticks =
      static_cast<uint64_t>(snapshot.tick - (baselines.empty() ? 0 : baselines[0].snapshot->tick));
  const uint64_t frames = snapshot.frame - (baselines.empty() ? 0 : baselines[0].snapshot->frame);

  // The usual case: three baselines in a row, and one tick for each snapshot.
  const bool in_a_row =
      baselines.size() == internal::kMaxBaselines && baselines[0].sequence - baselines[2].sequence == 2;
  if (out_.Flag(in_a_row && ticks == age && frames == age && !snapshot.paused && also_left.empty() &&
                !has_new_sections)) {
    out_.Number(age - 1, 0, internal::Tail::kLight);
    return true;
  }

  out_.Put(baselines.size(), 2);
  uint64_t newer = current.sequence;
  for (const NumberedSnapshot& baseline : baselines)
    out_.Number(std::exchange(newer, baseline.sequence) - baseline.sequence - 1);
  out_.Number(ticks, 1);
  out_.Number(frames - ticks);
  out_.Flag(snapshot.paused);
  out_.Number(also_left.size());
  uint64_t previous = 0;
  for (const Entity ghost : also_left) out_.Number(ghost.id() - std::exchange(previous, ghost.id()), 8);
  return false;
}

void PackedEncoder::WriteLayoutKey(const GhostLayout& layout) {
  const GhostLayoutKey& key = layout.key();
  out_.Number(static_cast<uint64_t>(key.domain));
  out_.Number(key.prototype, 2);
  out_.Flag(key.owner);
  out_.Flag(key.predicted);
  const std::vector<uint32_t> toggled =
      ToggleAgainstPrototype(layout.schema(), key.prototype, key.components);
  out_.Rows(toggled, static_cast<uint32_t>(layout.schema().components().size()));
}

// As SectionWriter would write a section with no rows.
void PackedEncoder::WriteEmptied(const GhostSection& old, std::span<const NumberedSnapshot> baselines,
                                 const GhostFates& fates) {
  if (baselines.size() > 1 && baselines[1].snapshot->FindSection(old.layout->key()) != nullptr)
    out_.Flag(false);  // Not routine.
  out_.Flag(true);
  out_.Number(old.size());
  for (const Entity ghost : *old.ids) out_.Flag(fates.StillExists(ghost));
  out_.Number(0);  // Arrivals.
  out_.Number(0);  // Held rows.
}

const PackedEncoder::EncodedSection& PackedEncoder::EncodeSection(const GhostSection& section, size_t likely,
                                                                  const NumberedSnapshot& current,
                                                                  std::span<const NumberedSnapshot> baselines,
                                                                  const GhostFates& fates,
                                                                  FieldWriter write_fields) {
  std::array<const GhostSnapshot*, internal::kMaxBaselines> snapshots{};
  std::ranges::transform(baselines, snapshots.begin(),
                         [](const NumberedSnapshot& baseline) { return baseline.snapshot.get(); });
  const internal::SectionBaselines found = internal::BaselinesOf(
      section.layout->key(), current.snapshot->tick, std::span(snapshots).first(baselines.size()), likely);
  EncodedSection encoded{&section, found};
  if (found.newest != nullptr && found.newest->delayed_spawns.empty()) encoded.baselines.newest = nullptr;
  uint64_t hash =
      internal::MixHash(static_cast<uint64_t>(found.ticks[1]), reinterpret_cast<uintptr_t>(&section));
  for (const GhostSection* old : found.sections)
    hash = internal::MixHash(hash, reinterpret_cast<uintptr_t>(old));
  hash = internal::MixHash(hash, reinterpret_cast<uintptr_t>(encoded.baselines.newest));
  const auto is_same = [&](const EncodedSection& other) {
    return other.section == &section && other.baselines == encoded.baselines;
  };
  if (const EncodedSection* known = encoded_.Find(hash, is_same)) return *known;
  ++sections_written_;

  if (!has_owners_) {
    has_owners_ = true;
    owners_.push_back(current.snapshot);
    for (const NumberedSnapshot& baseline : baselines) owners_.push_back(baseline.snapshot);
  }
  SectionWriter& writer = WriterFor(section, found.sections[0]);
  writer.Begin(section, found, fates);
  write_fields(writer);
  encoded.changed = writer.changed();
  encoded.first_byte = section_bits_.bytes().size();
  section_bits_.Zeros(8 * encoded.first_byte - section_bits_.bit_count());
  writer.Finish(section_bits_);
  encoded.bit_count = section_bits_.bit_count() - 8 * encoded.first_byte;
  return encoded_.Add(hash, encoded);
}

// The worlds that take turns on a thread share one for their small sections, so its memory stays in the
// cache.
SectionWriter& PackedEncoder::WriterFor(const GhostSection& section, const GhostSection* old) {
  constexpr size_t kMaxSmallRows = 64;
  thread_local SectionWriter small_writer;
  return std::max(section.size(), old == nullptr ? 0 : old->size()) <= kMaxSmallRows ? small_writer : writer_;
}

}  // namespace tactus
