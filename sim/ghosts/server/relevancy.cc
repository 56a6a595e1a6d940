#include "sim/ghosts/server/relevancy.h"

#include <algorithm>
#include <utility>

namespace tactus::internal {
namespace {

constexpr uint32_t kMaxInterest = 1000;
// A client's own ghosts count as this many of those at the edge of its view, and near ones as up to 4.
constexpr uint64_t kOwnWeight = 64;
// With fewer, sharing a section is not worth the bytes of the rows that it repeats.
constexpr size_t kRowsPerRepeat = 4;

bool IsPredicted(GhostMode mode, bool owner) {
  return mode == GhostMode::kPredicted || (owner && mode == GhostMode::kOwnerPredicted);
}

}  // namespace

uint32_t Relevancy::Interest(const GhostViewer& viewer, Entity root, const GhostFacts& facts) const {
  if (facts.IsOwnedBy(viewer)) return 1;
  if (!facts.IsVisibleTo(viewer)) return 0;
  if (rule_ == nullptr || root.domain() == Domain::kHidden) return 1;
  return std::min(rule_(WorldView(index_.state()), viewer, root), kMaxInterest);
}

std::optional<Entity> Relevancy::FirstOwned(PlayerId player) const {
  std::optional<Entity> first;
  for (GhostTable* table : index_.root_tables()) {
    const std::span<const uint32_t> rows = table->RowsOwnedBy(player);
    if (rows.empty() || table->archetype().ColumnOf(TypeIndex<Position>()) == 0) continue;
    const Entity owned = table->table().EntityAt(rows.front());
    first = std::min(first.value_or(owned), owned);
  }
  return first;
}

GhostViewer Relevancy::Resolve(std::optional<PlayerId> player, const View& view,
                               std::optional<Vec3> last_center) const {
  const WorldView world(index_.state());
  const ReplicationSettings& settings = world.settings().replication;
  GhostViewer viewer = AllowedViewer(world.settings(), player, view);
  viewer.team = index_.seat_teams().Of(player);
  const std::optional<Vec3> fixed_center = std::exchange(viewer.center, last_center);

  std::optional<Entity> target = view.follow;
  const Root root = target ? index_.RootOf(*target) : Root();
  const bool may_follow =
      root.facts != nullptr &&
      (settings.free_view ? Interest(viewer, root.entity, *root.facts) > 0 : root.facts->IsOwnedBy(viewer));
  if (!may_follow) target = !settings.free_view && player ? FirstOwned(*player) : std::nullopt;
  if (target && world.Has<Position>(*target)) {
    viewer.center = world.Position(*target);
  } else if (settings.free_view && (!view.follow || !last_center)) {
    viewer.center = fixed_center;
  }
  return viewer;
}

std::span<LayoutEntry* const> Relevancy::Choose(const GhostViewer& viewer, bool may_repeat) {
  chosen_.clear();
  for (GhostTable* table : index_.root_tables()) {
    if (viewer.radius) {
      ChooseInView(viewer, *table);
    } else if (!ChooseWhole(viewer, *table, may_repeat)) {
      const std::span<const GhostFacts> facts = table->facts();
      for (uint32_t row = 0; row < facts.size(); ++row) ChooseRow(viewer, *table, facts[row], row);
    }
  }
  std::ranges::sort(chosen_, std::less(), &LayoutEntry::rank);
  return chosen_;
}

LayoutEntry* Relevancy::CommonLayout(GhostTable& table) {
  if (rule_ != nullptr || table.has_children() || !table.IsPublic()) return nullptr;
  const bool predicted = IsPredicted(table.facts()[0].mode, false);
  if (table.IsNeutral()) return &index_.LayoutOf(table, Relation::kNeutral, predicted);
  // What a neutral row has lies between these two.
  LayoutEntry* const least = &index_.LayoutOf(table, Relation::kOutsider, predicted);
  return least == &index_.LayoutOf(table, Relation::kTeammate, predicted) ? least : nullptr;
}

// False unless the viewer can get all its rows in one layout.
bool Relevancy::ChooseWhole(const GhostViewer& viewer, GhostTable& table, bool may_repeat) {
  LayoutEntry* const entry = CommonLayout(table);
  if (entry == nullptr) return false;
  const GhostMode mode = table.facts()[0].mode;
  const std::span<const uint32_t> owned =
      viewer.player && !table.IsNeutral() ? table.RowsOwnedBy(*viewer.player) : std::span<const uint32_t>();
  if (!owned.empty() && &index_.LayoutOf(table, Relation::kOwner, IsPredicted(mode, true)) != entry) {
    if (!may_repeat || entry->exclusive || owned.size() * kRowsPerRepeat > table.size()) return false;
    for (const uint32_t row : owned) ChooseRow(viewer, table, table.facts()[row], row);
  }
  Use(*entry).chosen_tables.push_back(&table);
  return true;
}

void Relevancy::ChooseInView(const GhostViewer& viewer, GhostTable& table) {
  rows_.clear();
  if (viewer.center) table.FindNear(*viewer.center, *viewer.radius, rows_);
  const std::span<const GhostFacts> facts = table.facts();
  const std::span<const uint32_t> owned =
      viewer.player ? table.RowsOwnedBy(*viewer.player) : std::span<const uint32_t>();
  const bool only_near_rows = owned.empty() && table.global_rows().empty();
  if (only_near_rows && rows_.empty()) return;
  if (LayoutEntry* const entry = only_near_rows ? CommonLayout(table) : nullptr) {
    // Nothing sets any row apart, so their facts need not be read.
    std::vector<Entity>& ids = Use(*entry).chosen_ids;
    for (const uint32_t row : rows_) ids.push_back(table.table().EntityAt(row));
    return;
  }
  for (const uint32_t row : owned) ChooseRow(viewer, table, facts[row], row);
  for (const uint32_t row : table.global_rows()) {
    if (!facts[row].IsOwnedBy(viewer)) ChooseRow(viewer, table, facts[row], row);
  }
  for (const uint32_t row : rows_) {
    if (!facts[row].IsOwnedBy(viewer) && !facts[row].always_relevant)
      ChooseRow(viewer, table, facts[row], row);
  }
}

void Relevancy::ChooseRow(const GhostViewer& viewer, GhostTable& table, const GhostFacts& facts,
                          uint32_t row) {
  const Entity ghost = table.table().EntityAt(row);
  if (Interest(viewer, ghost, facts) == 0) return;
  const bool owner = facts.IsOwnedBy(viewer);
  const bool predicted = IsPredicted(facts.mode, owner);
  const Relation relation = owner ? Relation::kOwner : facts.RelationTo(viewer.team, index_.seat_teams());
  Use(index_.LayoutOf(table, relation, predicted)).chosen_ids.push_back(ghost);
  if (table.has_children()) ChooseDescendants(ghost, relation, predicted);
}

void Relevancy::ChooseDescendants(Entity root, Relation relation, bool predicted) {
  pending_.assign(1, root);
  while (!pending_.empty()) {
    const Entity parent = pending_.back();
    pending_.pop_back();
    for (const Child& child : WorldView(index_.state()).ChildrenOf(parent)) {
      GhostTable& table = index_.TableOf(*index_.view().Locate(child.entity).table);
      if (table.has_roots()) continue;
      Use(index_.LayoutOf(table, relation, predicted)).chosen_ids.push_back(child.entity);
      pending_.push_back(child.entity);
    }
  }
}

LayoutEntry& Relevancy::Use(LayoutEntry& entry) {
  if (entry.chosen_ids.empty() && entry.chosen_tables.empty()) chosen_.push_back(&entry);
  return entry;
}

uint64_t Relevancy::Urgency(const GhostViewer& viewer, Entity ghost) const {
  const Root root = index_.RootOf(ghost);
  uint64_t weight = 1;
  if (root.facts->IsOwnedBy(viewer)) {
    weight = kOwnWeight;
  } else if (viewer.center && viewer.radius) {
    const Vec3 position = WorldView(index_.state()).Position(root.entity);
    weight = WithinDistance(position, *viewer.center, *viewer.radius / 4)   ? 4
             : WithinDistance(position, *viewer.center, *viewer.radius / 2) ? 2
                                                                            : 1;
  }
  return weight * static_cast<uint64_t>(root.facts->priority) *
         std::max(Interest(viewer, root.entity, *root.facts), 1u);
}

}  // namespace tactus::internal
