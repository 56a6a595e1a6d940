#include "clients/c/core/shown_world.h"

#include <algorithm>
#include <utility>

#include "clients/c/core/field_path.h"
#include "sim/base/text.h"
#include "sim/ecs/ghost.h"
#include "sim/ecs/table_view.h"
#include "sim/ecs/world_view.h"

namespace tactus::capi {
namespace {

static_assert(TACTUS_MARKER_FOLLOWED == static_cast<int>(MarkerKind::kFollowed));
static_assert(TACTUS_MARKER_HIDDEN == static_cast<int>(MarkerPhase::kHidden));

Result<Vec3> CameraVector(std::span<const float, 3> axes) {
  Vec3 vector;
  TACTUS_ASSIGN_OR_RETURN(vector.x, ToFixed("the camera", axes[0]));
  TACTUS_ASSIGN_OR_RETURN(vector.y, ToFixed("the camera", axes[1]));
  TACTUS_ASSIGN_OR_RETURN(vector.z, ToFixed("the camera", axes[2]));
  return vector;
}

float ToFloat(Fixed number) { return static_cast<float>(number.ToDouble()); }

}  // namespace

void ShownWorld::Show(const netplay::DrawnWorld& drawn, const Games& games) {
  drawn_ = drawn;
  if (drawn.state == nullptr) return;
  if (content_ != drawn.state->shared_content()) {
    content_ = drawn.state->shared_content();
    schema_ = &games.SchemaOf(content_->game());
    ListPrototypes();
  }
  groups_.Show(*drawn.state, *schema_);
  own_markers_.Update(*drawn.state);
}

void ShownWorld::ListPrototypes() {
  ++content_version_;
  prototypes_.clear();
  for (const EntityPrototype& prototype : content_->entity_prototypes())
    prototypes_.push_back({EntityProtoId(prototype.id).hash(), prototype.id.c_str(), -1});
  for (const DataPrototype& prototype : content_->data_prototypes()) {
    const auto record = static_cast<int32_t>(schema_->NumberOf(*prototype.value.type));
    prototypes_.push_back({EntityProtoId(prototype.id).hash(), prototype.id.c_str(), record});
  }
}

tactus_world ShownWorld::Describe() const {
  const auto [frame, paused] =
      drawn_.reached.value_or(netplay::DrawnWorld::Progress{drawn_.state->frame(), drawn_.state->paused()});
  return {.tick = drawn_.tick.ToDouble(),
          .frame = static_cast<int64_t>(frame),
          .tick_rate = content_->settings().tick_rate,
          .dimensions = content_->settings().dimensions,
          .paused = paused ? 1 : 0,
          .content_version = content_version_,
          .schema = &schema_->description(),
          .tables = groups_.tables().data(),
          .table_count = static_cast<uint32_t>(groups_.tables().size()),
          .prototypes = prototypes_.data(),
          .prototype_count = static_cast<uint32_t>(prototypes_.size())};
}

Entity ShownWorld::FindSingleton(const RecordType& type) const {
  for (const internal::Table* table : internal::TableView(*drawn_.state).tables(Domain::kHidden)) {
    if (table->size() > 0 && table->ColumnOf(type.index) != 0) return table->EntityAt(0);
  }
  return {};
}

Result<std::span<const Lane>> ShownWorld::ReadRecord(tactus_entity id, const RecordType& type) {
  const bool is_singleton = id == 0 && type.options.role == RecordRole::kSingleton;
  const Entity entity = is_singleton ? FindSingleton(type) : Entity::FromId(id);
  if (!type.is_buffer()) {
    lanes_ = type.defaults;
    if (drawn_.Read(entity, type, lanes_.data()) || is_singleton) return std::span<const Lane>(lanes_);
  } else if (std::optional<RecordValue> items = drawn_.state->Read(entity, type)) {
    lanes_ = std::move(items->lanes);
    return std::span<const Lane>(lanes_);
  }
  if (!drawn_.state->IsAlive(entity)) return NotFound(Concat("the world shows no entity ", id));
  return NotFound(Concat(drawn_.state->Describe(entity), " has no ", type.name));
}

bool ShownWorld::IsEnabled(tactus_entity entity, const RecordType& type) const {
  return !type.options.enableable ||
         internal::TableView(*drawn_.state).IsEnabled(Entity::FromId(entity), type);
}

tactus_entity_info ShownWorld::FindEntity(Entity entity) const {
  const auto [table, row] = internal::TableView(*drawn_.state).Locate(entity);
  if (table == nullptr) return {.owner = -1, .table = -1};
  tactus_entity_info info{.owner = -1, .table = groups_.PlaceOf(*table), .row = row};
  const WorldView world(*drawn_.state);
  if (const auto* owner = world.Find<GhostOwner>(entity)) info.owner = owner->player;
  if (const auto* seat = world.Find<Seat>(entity)) info.owner = seat->player;
  return info;
}

Result<std::span<const Lane>> ShownWorld::ReadPrototype(std::string_view id, const RecordType& type) const {
  const bool is_data = type.options.role == RecordRole::kPrototype;
  TACTUS_RETURN_IF_ERROR(content_->Resolve(is_data ? type.full_name : kEntityKind, id).status());
  if (is_data) {
    const auto matches = [&](const DataPrototype& data) { return data.value.type == &type && data.id == id; };
    return std::span<const Lane>(std::ranges::find_if(content_->data_prototypes(), matches)->value.lanes);
  }
  if (const RecordValue* value = content_->Find(EntityProtoId(id))->Find(type))
    return std::span<const Lane>(value->lanes);
  return NotFound(Concat("the prototype ", Quote(id), " has no ", type.name));
}

Result<std::span<const tactus_marker>> ShownWorld::FindMarkers(const tactus_camera* camera) {
  MarkerQuery query{.include_hidden = true,
                    .now = TimeSpan::Seconds(drawn_.tick) / content_->settings().tick_rate};
  if (camera != nullptr) {
    query.camera = MarkerCamera{};
    TACTUS_ASSIGN_OR_RETURN(query.camera->position, CameraVector(camera->position));
    TACTUS_ASSIGN_OR_RETURN(query.camera->up, CameraVector(camera->up));
  }
  markers_.clear();
  marker_images_.clear();
  AddMarkers(own_markers_.Find(*drawn_.state, query), /*is_own=*/true);
  AddMarkers(tactus::FindMarkers(*drawn_.state, query), /*is_own=*/false);
  for (size_t i = 0; i < markers_.size(); ++i) markers_[i].image = marker_images_[i].c_str();
  return std::span<const tactus_marker>(markers_);
}

void ShownWorld::AddMarkers(const std::vector<MarkerInfo>& found, bool is_own) {
  for (const MarkerInfo& info : found) {
    if (info.phase == MarkerPhase::kHidden) continue;
    // It stays with its target as that is drawn.
    const Entity target = info.marker.target;
    const Vec3 foot =
        info.stacked_position + drawn_.Position(target) - WorldView(*drawn_.state).Position(target);
    marker_images_.emplace_back(info.icon.image.view());
    markers_.push_back({.player = is_own ? -1 : info.marker.player,
                        .target = target.id(),
                        .kind = static_cast<int32_t>(info.marker.kind),
                        .phase = static_cast<int32_t>(info.phase),
                        .progress = ToFloat(info.progress),
                        .size = ToFloat(info.icon.RadiusAt(1)),
                        .position = {ToFloat(foot.x), ToFloat(foot.y), ToFloat(foot.z)}});
  }
}

}  // namespace tactus::capi
