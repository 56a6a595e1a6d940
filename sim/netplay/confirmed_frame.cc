#include "sim/netplay/confirmed_frame.h"

#include <algorithm>
#include <utility>

#include "sim/base/text.h"
#include "sim/ecs/frame_codec.h"
#include "sim/ecs/world_view.h"

namespace tactus::netplay {

void WriteConfirmedFrame(const Game& game, const Frame& frame, std::optional<uint64_t> hash,
                         std::string& out) {
  WriteFrame(game, frame, out);
  ByteWriter writer(out);
  writer.Unsigned(hash ? 1 : 0);
  if (hash) writer.Word(*hash);
}

Result<ConfirmedFrame> ReadConfirmedFrame(const Game& game, ByteReader& in) {
  Result<Frame> frame = ReadFrame(game, in);
  if (!frame.ok()) return frame.status();
  ConfirmedFrame confirmed{*std::move(frame)};
  if (in.AtMost(1) == 1) confirmed.hash = in.Word();
  if (!in.ok()) return DataLoss("the frame is cut short");
  return confirmed;
}

void AddInputIfNew(const WorldState& before, const PlayerInput& input, Frame& frame) {
  const RecordType* type = before.content().game().input_type();
  const Entity seat = before.FindSeat(input.player);
  const std::optional<RecordValue> standing = type == nullptr ? std::nullopt : before.Read(seat, *type);
  if (!standing) return;
  const Fixed view_lag = std::min(input.view_lag, before.content().seat_limits().max_view_lag);
  if (input.lanes != standing->lanes || view_lag != WorldView(before).Find<Seat>(seat)->view_lag)
    frame.inputs.push_back({input.player, input.lanes, view_lag, input.late_by});
}

Command FromPlayer(GameCommand command) {
  std::string issuer = Concat("player ", command.player);
  return {std::move(command), std::move(issuer)};
}

}  // namespace tactus::netplay
