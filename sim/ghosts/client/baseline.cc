#include "sim/ghosts/client/baseline.h"

#include <utility>

#include "sim/systems/prediction.h"

namespace tactus::internal {

void Baseline::Clear() {
  snapshot = nullptr;
  for (GhostPicture* picture : {&simulated, &held, &context}) picture->Clear();
  named.clear();
  positions_.clear();
}

void Baseline::Gather(std::shared_ptr<const GhostSnapshot> from, SampleOf sample_of,
                      bool even_without_ghosts) {
  const bool has_ghosts = GatherSimulated(*from, Domain::kGame, sample_of);
  if (from->sections.empty() || !(has_ghosts || even_without_ghosts)) return Clear();
  snapshot = std::move(from);
  GatherSimulated(*snapshot, Domain::kHidden, sample_of);
  Name(simulated);
  Name(held);
  for (const Entity entity : named) {
    const GhostSample* sample = entity.domain() == Domain::kGame ? sample_of(entity) : nullptr;
    if (sample != nullptr && !sample->predicted) context.Add({entity, sample->binding, sample->lanes});
  }
  GatherDeclaredContext(sample_of);
  for (GhostPicture* picture : {&simulated, &held, &context}) picture->Sort();
  Name(context);
  std::ranges::sort(named);
  named.erase(std::ranges::unique(named).begin(), named.end());
}

bool Baseline::GatherSimulated(const GhostSnapshot& from, Domain domain, SampleOf sample_of) {
  const bool hidden = domain == Domain::kHidden;
  for (const auto& section : from.sections) {
    const GhostLayoutKey& key = section->layout->key();
    if (key.domain != domain || !(hidden || key.predicted)) continue;
    for (uint32_t row = 0; row < section->size(); ++row) {
      const Entity id = (*section->ids)[row];
      const GhostSample* sample = sample_of(id);
      if (sample == nullptr || !(hidden || sample->predicted)) continue;
      const GhostValues ghost{id, sample->binding, sample->lanes};
      (section->IsHeld(row) ? held : simulated).Add(ghost);
      if (const std::optional<Vec3> position = ghost.position()) positions_.push_back(*position);
    }
  }
  return simulated.size() + held.size() > 0;
}

void Baseline::GatherDeclaredContext(SampleOf sample_of) {
  std::ranges::sort(positions_, std::less(), &Vec3::x);
  const auto is_near = [&](Vec3 position, Fixed range) {
    // A range that the server made up may wrap these, which only finds fewer.
    auto at = std::ranges::lower_bound(positions_, position.x - range, std::less(), &Vec3::x);
    for (; at != positions_.end() && at->x <= position.x + range; ++at) {
      if (WithinDistance(*at, position, range)) return true;
    }
    return false;
  };
  for (const auto& section : snapshot->sections) {
    const GhostLayout& layout = *section->layout;
    if (layout.key().domain != Domain::kGame || section->size() == 0) continue;
    const GhostSample* first = layout.key().predicted ? sample_of(section->ids->front()) : nullptr;
    const bool is_scenery = first != nullptr && first->binding->scenery;
    const bool is_declared = layout.FindPart(TypeOf<PredictionContext>()) != nullptr;
    if (!is_scenery && !is_declared) continue;
    for (const Entity id : *section->ids) {
      const GhostSample* sample = sample_of(id);
      if (sample == nullptr || sample->predicted) continue;
      const GhostValues ghost{id, sample->binding, sample->lanes};
      const std::optional<Fixed> range =
          is_declared ? ghost.Read<PredictionContext>().value_or(PredictionContext()).range : std::nullopt;
      const std::optional<Vec3> position = ghost.position();
      if (!range || !position || is_near(*position, *range)) context.Add(ghost);
    }
  }
}

void Baseline::Name(const GhostPicture& picture) {
  for (size_t i = 0; i < picture.size(); ++i) {
    const GhostValues ghost = picture[i];
    named.push_back(ghost.id);
    ghost.binding->ForEachReference(ghost.lanes, [&](Lane lane) {
      if (lane != 0) named.push_back(EntityIn(lane));
    });
  }
}

}  // namespace tactus::internal
