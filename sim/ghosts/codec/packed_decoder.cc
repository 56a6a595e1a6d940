#include "sim/ghosts/codec/packed_decoder.h"

#include <algorithm>
#include <utility>

#include "sim/base/text.h"
#include "sim/ghosts/model/section_rows.h"

namespace tactus {
namespace {

using internal::BitReader;

// Far more than any world reaches, and safe to add to.
constexpr uint64_t kMaxTick = uint64_t{1} << 62;

const GhostLayoutKey& KeyOf(const std::shared_ptr<const GhostSection>& section) {
  return section->layout->key();
}

// Whether a ghost that joined a section shares its slot with another. `old` has no such pair.
bool RepeatsASlot(const GhostSnapshot& snapshot, const GhostSnapshot* old) {
  if (snapshot.sections.size() < 2) return false;
  const auto place_of = [](Entity ghost) { return static_cast<uint32_t>(ghost.id()); };  // Domain and slot.
  std::vector<Entity> arrivals;
  ForEachRowNotIn(snapshot, old, [&](GhostRef ghost) { arrivals.push_back(ghost.id()); });
  std::ranges::stable_sort(arrivals, std::less(), place_of);
  if (std::ranges::adjacent_find(arrivals, std::equal_to(), place_of) != arrivals.end()) return true;
  size_t matches = 0;
  for (const auto& section : snapshot.sections) {
    std::span<const Entity> fewer = arrivals, more = *section->ids;
    if (fewer.size() > more.size()) std::swap(fewer, more);
    for (const Entity ghost : fewer)
      matches += std::ranges::binary_search(more, place_of(ghost), std::less(), place_of) ? 1 : 0;
  }
  return matches > arrivals.size();
}

}  // namespace

PackedDecoder::PackedDecoder(std::shared_ptr<const GhostSchema> schema, size_t max_values)
    : schema_(std::move(schema)), max_values_(std::min<size_t>(max_values, UINT32_MAX / 2)) {}

Result<GhostUpdate> PackedDecoder::Decode(uint64_t sequence, std::string_view bytes, size_t* bytes_used) {
  if (sequence <= (history_.empty() ? 0 : history_.back().sequence))
    return OutOfRange(Concat("snapshot ", sequence, " is not the newest"));
  BitReader in(bytes);
  Header header;
  const auto snapshot = std::make_shared<GhostSnapshot>();
  GhostUpdate update;
  TACTUS_RETURN_IF_ERROR(ReadHeader(sequence, in, header, *snapshot, update));
  reader_.BeginSnapshot(max_values_);
  ReadOldSections(header, in, *snapshot, update);
  if (!header.usual) ReadNewSections(header, in, *snapshot, update);
  if (reader_.over_budget())
    return ResourceExhausted(Concat("snapshot ", sequence, " holds more than ", max_values_, " values"));
  update.snapshot = WithoutRepeats(snapshot);
  const size_t used = (in.position() + 7) / 8;
  if (!in.ok() || (bytes_used == nullptr && used != bytes.size()) ||
      RepeatsASlot(*update.snapshot, header.newest_without_repeats))
    return DataLoss(Concat("snapshot ", sequence, " is damaged"));
  if (bytes_used != nullptr) *bytes_used = used;

  std::ranges::stable_sort(update.spawned, std::less(), &GhostSpawn::ghost);
  std::ranges::sort(update.left_view);
  // The server never goes back to a baseline older than one that it has used.
  while (!history_.empty() && (history_.front().sequence < header.oldest_sequence ||
                               sequence - history_.front().sequence >= kMaxBaselineAge)) {
    history_.pop_front();
  }
  history_.push_back({sequence, snapshot, update.snapshot});
  return update;
}

Status PackedDecoder::ReadHeader(uint64_t sequence, BitReader& in, Header& header, GhostSnapshot& snapshot,
                                 GhostUpdate& update) const {
  const bool usual = header.usual = in.Flag();
  const uint64_t count = usual ? internal::kMaxBaselines : in.Take(2);
  uint64_t age = 0, newest_age = 0;
  for (uint64_t i = 0; i < count && in.ok(); ++i) {
    age += 1 + (usual && i > 0
                    ? 0
                    : in.AtMost(kMaxBaselineAge, 0, usual ? internal::Tail::kLight : internal::Tail::kHeavy));
    if (i == 0) newest_age = age;
    const auto found = std::ranges::find(history_, sequence - age, &Decoded::sequence);
    if (in.ok() && found == history_.end())
      return NotFound(Concat("snapshot ", sequence, " needs one that did not arrive"));
    if (!in.ok()) return {};
    // A stream that a restore has reset cannot use baselines from before it.
    if (i > 0 && found->snapshot->tick > header.baselines.back()->tick) return in.Fail(), Status();
    if (i == 0) header.newest_without_repeats = found->without_repeats.get();
    header.baselines.push_back(found->snapshot.get());
    header.oldest_sequence = found->sequence;
  }
  if (!header.baselines.empty()) {
    snapshot.tick = header.baselines[0]->tick;
    snapshot.frame = header.baselines[0]->frame;
  }
  const uint64_t ticks = usual ? newest_age : in.Number(1);
  if (ticks > kMaxTick - static_cast<uint64_t>(snapshot.tick)) return in.Fail(), Status();
  snapshot.tick += static_cast<int64_t>(ticks);
  snapshot.frame += ticks;
  if (usual) return {};
  snapshot.frame += in.Number();
  snapshot.paused = in.Flag();
  uint64_t id = 0;
  for (size_t left = in.Count(); left > 0 && in.ok(); --left)
    update.left_view.push_back(Entity::FromId(id += in.Number(8)));
  return {};
}

void PackedDecoder::ReadOldSections(const Header& header, BitReader& in, GhostSnapshot& snapshot,
                                    GhostUpdate& update) {
  if (header.baselines.empty()) return;
  std::span<const std::shared_ptr<const GhostSection>> olds = header.baselines[0]->sections;
  while (!olds.empty() && in.ok()) {
    const auto unchanged = static_cast<size_t>(in.AtMost(olds.size()));
    for (const auto& old : olds.first(unchanged)) Keep(old, in, snapshot);
    if (unchanged == olds.size()) return;
    const std::shared_ptr<const GhostLayout>& layout = olds[unchanged]->layout;
    const auto section = reader_.Read(
        layout, internal::BaselinesOf(layout->key(), snapshot.tick, header.baselines), in, update);
    if (section != nullptr) snapshot.sections.push_back(section);
    olds = olds.subspan(unchanged + 1);
  }
}

void PackedDecoder::Keep(const std::shared_ptr<const GhostSection>& old, BitReader& in,
                         GhostSnapshot& snapshot) {
  uint64_t values = old->size() + old->columns.size();
  for (const GhostColumn& column : old->columns) values += column == nullptr ? 0 : old->size();
  for (const auto& items : old->buffers) values += items == nullptr ? 0 : old->size() + items->lanes.size();
  if (!reader_.Spend(values, in)) return;
  // Its held rows turned out to be current.
  snapshot.sections.push_back(old->held.empty() ? old
                                                : std::make_shared<GhostSection>(GhostSection{
                                                      old->layout, old->ids, old->columns, old->buffers}));
}

void PackedDecoder::ReadNewSections(const Header& header, BitReader& in, GhostSnapshot& snapshot,
                                    GhostUpdate& update) {
  const size_t old_count = snapshot.sections.size();
  while (in.Flag() && in.ok()) {
    GhostLayoutKey key = ReadLayoutKey(in);
    const internal::SectionBaselines baselines = internal::BaselinesOf(key, snapshot.tick, header.baselines);
    const bool in_order = snapshot.sections.size() == old_count || KeyOf(snapshot.sections.back()) < key;
    if (!in_order || baselines.sections[0] != nullptr) in.Fail();
    // A layout is about eight values a lane, sent or not.
    uint64_t layout_values = 32;
    for (const uint32_t component : key.components)
      layout_values += 8 * (1 + uint64_t{schema_->components()[component].type.lane_count});
    if (key.prototype != 0) {
      for (const GhostPrototype::Value& value : schema_->prototypes()[key.prototype - 1].values)
        layout_values += value.lanes.size();
    }
    if (!reader_.Spend(layout_values, in)) return;
    const auto section =
        reader_.Read(std::make_shared<GhostLayout>(schema_, std::move(key)), baselines, in, update);
    if (section == nullptr) return static_cast<void>(in.Fail());
    snapshot.sections.push_back(section);
  }
  if (snapshot.sections.size() > old_count) std::ranges::stable_sort(snapshot.sections, std::less(), KeyOf);
}

GhostLayoutKey PackedDecoder::ReadLayoutKey(BitReader& in) const {
  // A braced list is evaluated from left to right.
  GhostLayoutKey key{static_cast<Domain>(in.AtMost(kDomainCount - 1)),
                     static_cast<uint32_t>(in.AtMost(schema_->prototypes().size(), 2)), in.Flag(), in.Flag()};
  std::vector<uint32_t> toggled;
  in.Rows(toggled, static_cast<uint32_t>(schema_->components().size()));
  key.components = ToggleAgainstPrototype(*schema_, key.prototype, toggled);
  return key;
}

}  // namespace tactus
