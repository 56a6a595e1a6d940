#include "sim/ghosts/server/replicator.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "sim/base/text.h"
#include "sim/ghosts/server/shared_layouts.h"

namespace tactus {

using internal::IdList;
using internal::LayoutEntry;

Result<std::unique_ptr<Replicator>> Replicator::Create(std::shared_ptr<const Content> content,
                                                       const ReplicatorOptions& options) {
  Result<std::shared_ptr<const GhostSchema>> schema = GhostSchema::Create(*content);
  if (!schema.ok()) return schema.status();
  const auto* rules = content->game().FindExtension<GhostRules>();
  return std::unique_ptr<Replicator>(
      new Replicator(std::move(content), internal::ShareSchema(*std::move(schema)), rules, options));
}

Replicator::Replicator(std::shared_ptr<const Content> content, std::shared_ptr<const GhostSchema> schema,
                       const GhostRules* rules, const ReplicatorOptions& options)
    : content_(std::move(content)),
      schema_(std::move(schema)),
      checking_(options.serializers == ReplicatorOptions::Serializers::kCheck),
      index_(schema_,
             rules == nullptr || options.serializers == ReplicatorOptions::Serializers::kIgnore
                 ? std::span<const GhostSerializer>()
                 : rules->serializers(),
             options.lender),
      relevancy_(index_, rules == nullptr ? nullptr : rules->relevancy_rule()),
      capture_(index_),
      team_filter_(index_) {}

void Replicator::SetState(const WorldState& state) {
  TACTUS_CHECK(state.shared_content() == content_, "a replicator serves states of one content");
  internal::SectionPrefetch prefetch;
  index_.Prefetch(prefetch);
  encoder_.Prefetch(prefetch);
  prefetch.Finish();
  index_.Update(state);
  team_filter_.BeginFrame();
  snapshots_.Clear();
  encoder_.BeginFrame();
  checked_encoder_.BeginFrame();
}

std::shared_ptr<const GhostSnapshot> Replicator::Capture(const GhostViewer& viewer, bool may_repeat) {
  GhostSnapshot snapshot{state().frame(), state().tick(), state().paused()};
  const std::span<LayoutEntry* const> chosen = relevancy_.Choose(viewer, may_repeat);
  snapshot.sections.reserve(chosen.size());
  uint64_t hash = 0;
  for (LayoutEntry* entry : chosen) {
    snapshot.sections.push_back(team_filter_.Apply(*entry, CaptureChosen(*entry), viewer.team));
    hash = internal::MixHash(hash, reinterpret_cast<uintptr_t>(snapshot.sections.back().get()));
    entry->chosen_tables.clear();
    entry->chosen_ids.clear();
  }
  const auto is_same = [&](const auto& other) { return other->sections == snapshot.sections; };
  if (const std::shared_ptr<const GhostSnapshot>* known = snapshots_.Find(hash, is_same)) return *known;
  return snapshots_.Add(hash, std::make_shared<GhostSnapshot>(std::move(snapshot)));
}

std::shared_ptr<const GhostSection> Replicator::CaptureChosen(LayoutEntry& entry) {
  internal::GhostTable* const whole =
      entry.chosen_tables.size() == 1 && entry.chosen_ids.empty() ? entry.chosen_tables[0] : nullptr;
  if (whole == nullptr) {
    for (internal::GhostTable* table : entry.chosen_tables)
      std::ranges::copy(*table->sorted_ids().ids, std::back_inserter(entry.chosen_ids));
    internal::SortBySlot(entry.chosen_ids, scratch_);
  }
  const IdList* const list = whole != nullptr ? &whole->sorted_ids() : nullptr;
  const std::vector<Entity>& ids = list != nullptr ? *list->ids : entry.chosen_ids;
  const uint64_t hash = list != nullptr ? list->hash : IdList::HashOf(ids);

  LayoutEntry::Captured* const known = entry.captured.Find(hash, [&](const LayoutEntry::Captured& captured) {
    return captured.section->ids.get() == &ids || *captured.section->ids == ids;
  });
  if (known == nullptr) {
    const auto shared_ids = list != nullptr ? list->ids : std::make_shared<const std::vector<Entity>>(ids);
    return entry.captured.Add(hash, {CaptureSection({entry, shared_ids, whole}), index_.serial()}).section;
  }
  if (known->serial != index_.serial())
    *known = {CaptureSection({entry, list != nullptr ? list->ids : known->section->ids, whole, known}),
              index_.serial()};
  return known->section;
}

std::shared_ptr<const GhostSection> Replicator::CaptureSection(internal::SectionCapture::Request request) {
  std::shared_ptr<const GhostSection> section = capture_.Capture(request);
  if (!checking_ || request.entry.serializer == nullptr) return section;
  request.use_serializer = false;
  std::shared_ptr<const GhostSection> generic = capture_.Capture(request);
  if (GhostSnapshot{.sections = {section}} != GhostSnapshot{.sections = {generic}})
    ReportFault("pre_serialize", *section->layout);
  return generic;
}

std::string Replicator::Encode(const NumberedSnapshot& current, std::span<const NumberedSnapshot> baselines,
                               std::span<const Entity> also_left) {
  const auto generic = [](SectionWriter& writer) { writer.WriteRemainingFields(); };
  const auto custom = [this](SectionWriter& writer) {
    const LayoutEntry* entry = index_.FindSerialized(writer.layout().key());
    if (entry != nullptr && entry->serializer->serialize != nullptr)
      entry->serializer->serialize(writer, entry->member);
    writer.WriteRemainingFields();
  };
  if (!checking_) return encoder_.Encode(current, baselines, also_left, *this, custom);

  // Section by section, so that a fault can name its ghost type.
  for (const auto& section : current.snapshot->sections) {
    if (index_.FindSerialized(section->layout->key()) == nullptr) continue;
    const NumberedSnapshot alone{current.sequence,
                                 std::make_shared<GhostSnapshot>(GhostSnapshot{
                                     current.snapshot->frame, current.snapshot->tick, false, {section}})};
    if (checked_encoder_.Encode(alone, baselines, {}, *this, custom) !=
        encoder_.Encode(alone, baselines, {}, *this, generic)) {
      ReportFault("serialize", *section->layout);
    }
  }
  return encoder_.Encode(current, baselines, also_left, *this, generic);
}

void Replicator::ReportFault(std::string_view function, const GhostLayout& layout) {
  if (!serializer_fault_.ok()) return;
  serializer_fault_ =
      Status(ErrorCode::kInternal, Concat("tick ", state().tick(), ": the ", function, " function for ",
                                          Quote(layout.prototype_id()), " differs from the generic path"));
}

std::optional<int64_t> Replicator::SpawnTick(Entity ghost) const {
  const WorldView world(state());
  const std::optional<Entity> root = GhostRootOf(world, ghost);
  if (!root) return std::nullopt;
  return world.Find<Ghost>(*root)->since.raw() / world.tick_length().raw();
}

}  // namespace tactus
