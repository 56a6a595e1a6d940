#include "sim/ecs/frame_codec.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "sim/base/text.h"
#include "sim/ecs/image/lane_converter.h"
#include "sim/ecs/schema/earlier_layout.h"

namespace tactus {
namespace {

using internal::EarlierLayout;
using internal::LaneConverter;

// The bits of a frame's first byte.
constexpr uint64_t kStandsStill = 1;
constexpr uint64_t kHasCommands = 2;
constexpr uint64_t kHasInputs = 4;
constexpr uint64_t kHasSubstitutions = 8;
constexpr uint64_t kHasPayload = 16;
constexpr uint64_t kAllFlags = 31;

// Runs of zeros make a few bytes stand for many lanes, so one frame's lanes have a limit of their own.
constexpr size_t kMaxFrameLanes = size_t{1} << 25;
// A command, a patch or an input takes far more memory than bytes too, so each counts as this many.
constexpr size_t kLanesOfAnItem = 32;

class FrameWriter {
 public:
  FrameWriter(const Game& game, std::string& bytes) : game_(game), out_(bytes) {}

  void Write(const Frame& frame) {
    out_.Unsigned((frame.advance ? 0 : kStandsStill) | (frame.commands.empty() ? 0 : kHasCommands) |
                  (frame.inputs.empty() ? 0 : kHasInputs) |
                  (frame.substituted.empty() ? 0 : kHasSubstitutions) |
                  (frame.payload.empty() ? 0 : kHasPayload));
    if (!frame.commands.empty()) Put(frame.commands);
    if (!frame.inputs.empty()) Put(frame.inputs);
    if (!frame.substituted.empty()) Put(frame.substituted);
    if (!frame.payload.empty()) out_.Text(frame.payload);
  }

 private:
  template <class... Values>
  void PutAll(const Values&... values) {
    (Put(values), ...);
  }
  template <class T>
  void Put(const std::vector<T>& items) {
    out_.Unsigned(items.size());
    for (const T& item : items) Put(item);
  }
  template <class T>
  void Put(const std::optional<T>& value) {
    Put(value.has_value());
    if (value) Put(*value);
  }
  void Put(bool value) { out_.Unsigned(value ? 1 : 0); }
  void Put(int64_t value) { out_.Signed(value); }
  void Put(uint64_t value) { out_.Unsigned(value); }
  void Put(Fixed value) { Put(value.raw()); }
  void Put(Vec3 value) { PutAll(value.x, value.y, value.z); }
  void Put(const Box& box) { PutAll(box.min, box.max); }
  void Put(Entity entity) { Put(entity.id()); }
  void Put(const RecordType* type) {
    out_.Text(game_.NameOf(*type));
    out_.Word(type->signature);
  }

  // A zero is followed by how many more there are.
  void PutLanes(std::span<const Lane> lanes) {
    out_.Unsigned(lanes.size());
    for (auto at = lanes.begin(); at != lanes.end();) {
      out_.Signed(*at);
      if (*at++ != 0) continue;
      const auto next = std::find_if(at, lanes.end(), [](Lane lane) { return lane != 0; });
      out_.Unsigned(static_cast<uint64_t>(next - at));
      at = next;
    }
  }

  void Put(const Patch& patch) {
    PutAll(patch.type, patch.fields, patch.enabled);
    PutLanes(patch.lanes);
  }
  void Put(const PlayerInput& input) {
    const bool timed = input.view_lag != 0 || input.late_by != 0;
    Put(input.player);
    Put(timed);
    if (timed) PutAll(input.view_lag, input.late_by);
    PutLanes(input.lanes);
  }
  void Put(const Command& command) {
    out_.Unsigned(command.action.index());
    out_.Text(command.issuer);
    std::visit([this](const auto& action) { Put(action); }, command.action);
  }
  void Put(const SpawnCommand& spawn) {
    out_.Word(spawn.prototype.hash());
    PutAll(uint64_t{spawn.count}, spawn.at, spawn.area, spawn.speed, spawn.overrides);
  }
  void Put(const UpdateCommand& update) { PutAll(update.entity, update.set, update.remove, update.paused); }
  void Put(const DespawnCommand& despawn) { Put(despawn.entities); }
  void Put(const JoinCommand& join) { PutAll(join.player, join.team); }
  void Put(const LeaveCommand& leave) { Put(leave.player); }
  void Put(const PauseCommand& pause) { Put(pause.paused); }
  void Put(const GameCommand& command) {
    PutAll(command.player, command.sequence, command.value.type);
    PutLanes(command.value.lanes);
  }
  void Put(const UploadCommand& upload) {
    Put(upload.tick);
    out_.Text(upload.state == nullptr ? std::string_view() : *upload.state);
  }
  void Put(const UpgradeRulesCommand& upgrade) { Put(uint64_t{upgrade.version}); }

  const Game& game_;
  ByteWriter out_;
};

// Turns a patch's choice among the fields of `earlier` into the same choice among those of `now`.
uint64_t ChosenFieldsNow(const TypeInfo& now, const TypeInfo& earlier, uint64_t chosen) {
  uint64_t chosen_now = 0;
  for (size_t i = 0; i < earlier.fields.size(); ++i)
    chosen_now |= (chosen >> i & 1) << (now.FindField(earlier.fields[i].name) - now.fields.data());
  return chosen_now;
}

class FrameReader {
 public:
  FrameReader(const Game& game, ByteReader& in, uint32_t rules_version)
      : game_(game), in_(in), rules_version_(rules_version) {}

  Result<Frame> Read() {
    const uint64_t flags = in_.AtMost(kAllFlags);
    Frame frame{.advance = (flags & kStandsStill) == 0};
    if ((flags & kHasCommands) != 0) Get(frame.commands);
    if ((flags & kHasInputs) != 0) Get(frame.inputs);
    if ((flags & kHasSubstitutions) != 0) Get(frame.substituted);
    if ((flags & kHasPayload) != 0) frame.payload = in_.Text();
    TACTUS_RETURN_IF_ERROR(mismatch_);
    if (!in_.ok()) return DataLoss("the frame is damaged");
    return frame;
  }

 private:
  template <class... Values>
  void GetAll(Values&... values) {
    (Get(values), ...);
  }
  template <class T>
  void Get(std::vector<T>& items) {
    constexpr size_t kCost = sizeof(T) <= sizeof(Lane) ? 1 : kLanesOfAnItem;
    size_t count = in_.Count();
    if (count > lanes_left_ / kCost) count = static_cast<size_t>(in_.Fail());
    lanes_left_ -= count * kCost;
    for (; count > 0 && in_.ok(); --count) Get(items.emplace_back());
  }
  template <class T>
  void Get(std::optional<T>& value) {
    if (in_.AtMost(1) == 1) Get(value.emplace());
  }
  void Get(bool& value) { value = in_.AtMost(1) == 1; }
  void Get(int64_t& value) { value = in_.Signed(); }
  void Get(uint64_t& value) { value = in_.Unsigned(); }
  void Get(Fixed& value) { value = Fixed::FromRaw(in_.Signed()); }
  void Get(Vec3& value) { GetAll(value.x, value.y, value.z); }
  void Get(Box& box) { GetAll(box.min, box.max); }
  void Get(Entity& entity) { entity = Entity::FromId(in_.Unsigned()); }
  void Get(const RecordType*& type) {
    const std::string_view name = in_.Text();
    const uint64_t signature = in_.Word();
    type = game_.FindType(name);
    if (!in_.ok() || (type != nullptr && StoredSignature(*type) == signature)) return;
    mismatch_ = FailedPrecondition(
        Concat("the frame has the record ", Quote(name),
               type == nullptr ? ", which this game lacks" : ", whose fields are not those of this build"));
    in_.Fail();
  }

  void GetLanes(std::vector<Lane>& lanes) {
    lanes.resize(static_cast<size_t>(in_.AtMost(lanes_left_)));
    lanes_left_ -= lanes.size();
    for (size_t i = 0; i < lanes.size() && in_.ok(); ++i) {
      lanes[i] = in_.Signed();
      if (lanes[i] == 0) i += static_cast<size_t>(in_.AtMost(lanes.size() - i - 1));
    }
  }

  // Reads the lanes of a record, or of a buffer's items, and lays them out as the type is now.
  void GetRecords(const RecordType* type, std::vector<Lane>& lanes) {
    GetLanes(lanes);
    const EarlierLayout* layout = EarlierLayoutOf(type);
    if (layout == nullptr || !in_.ok()) return;
    const size_t stored = layout->type.lane_count;
    const size_t count = type->is_buffer() ? lanes.size() / std::max<size_t>(stored, 1) : 1;
    if (lanes.size() != count * stored || count > lanes_left_ / type->lane_count) {
      in_.Fail();
      return;
    }
    lanes_left_ -= count * type->lane_count - lanes.size();
    // Neither call can fail, since the type has only gained fields.
    const LaneConverter converter = *LaneConverter::Create(layout->type, *type, "");
    std::vector<Lane> now(count * type->lane_count);
    for (size_t i = 0; i < count; ++i) {
      (void)converter.Convert(std::span(lanes).subspan(i * stored, stored),
                              std::span(now).subspan(i * type->lane_count, type->lane_count));
    }
    lanes = std::move(now);
  }
  const EarlierLayout* EarlierLayoutOf(const RecordType* type) const {
    return type == nullptr ? nullptr : internal::LayoutUnder(*type, rules_version_);
  }
  uint64_t StoredSignature(const RecordType& type) const {
    const EarlierLayout* layout = EarlierLayoutOf(&type);
    return layout == nullptr ? type.signature : layout->signature;
  }

  void Get(Patch& patch) {
    GetAll(patch.type, patch.fields, patch.enabled);
    GetRecords(patch.type, patch.lanes);
    if (const EarlierLayout* layout = EarlierLayoutOf(patch.type); layout && !patch.type->is_buffer())
      patch.fields = ChosenFieldsNow(*patch.type, layout->type, patch.fields);
  }
  void Get(PlayerInput& input) {
    Get(input.player);
    if (in_.AtMost(1) == 1) GetAll(input.view_lag, input.late_by);
    GetRecords(game_.input_type(), input.lanes);
  }
  void Get(Command& command) {
    constexpr size_t kKinds = std::variant_size_v<decltype(command.action)>;
    const uint64_t kind = in_.AtMost(kKinds - 1);
    command.issuer = in_.Text();
    [&]<size_t... kKind>(std::index_sequence<kKind...>) {
      ((kind == kKind ? Get(command.action.emplace<kKind>()) : void()), ...);
    }(std::make_index_sequence<kKinds>());
  }
  void Get(SpawnCommand& spawn) {
    spawn.prototype = EntityProtoId::FromHash(in_.Word());
    spawn.count = static_cast<uint32_t>(in_.AtMost(UINT32_MAX));
    GetAll(spawn.at, spawn.area, spawn.speed, spawn.overrides);
  }
  void Get(UpdateCommand& update) { GetAll(update.entity, update.set, update.remove, update.paused); }
  void Get(DespawnCommand& despawn) { Get(despawn.entities); }
  void Get(JoinCommand& join) { GetAll(join.player, join.team); }
  void Get(LeaveCommand& leave) { Get(leave.player); }
  void Get(PauseCommand& pause) { Get(pause.paused); }
  void Get(GameCommand& command) {
    GetAll(command.player, command.sequence, command.value.type);
    GetRecords(command.value.type, command.value.lanes);
  }
  void Get(UploadCommand& upload) {
    Get(upload.tick);
    upload.state = std::make_shared<const std::string>(in_.Text());
  }
  void Get(UpgradeRulesCommand& upgrade) { upgrade.version = static_cast<uint32_t>(in_.AtMost(UINT32_MAX)); }

  const Game& game_;
  ByteReader& in_;
  const uint32_t rules_version_;
  size_t lanes_left_ = kMaxFrameLanes;
  Status mismatch_;
};

}  // namespace

void WriteFrame(const Game& game, const Frame& frame, std::string& out) {
  FrameWriter(game, out).Write(frame);
}

Result<Frame> ReadFrame(const Game& game, ByteReader& in, uint32_t rules_version) {
  return FrameReader(game, in, rules_version).Read();
}

}  // namespace tactus
