#include "sim/netplay/host/intake.h"

#include <algorithm>
#include <variant>

#include "sim/base/text.h"
#include "sim/netplay/host/client_rules.h"
#include "sim/systems/relay_log.h"

namespace tactus::netplay {

void Intake::Restart(int64_t tick) {
  inputs_.Restart(tick);
  presses_.Forget();
  for (WaitingCommand& waiting : commands_) waiting.tick = 0;
  awaited_.reset();
  notice_.reset();
  checksums_.clear();
  upload_.reset();
}

InputFate Intake::AddInput(Input input, const Context& context) {
  // Either kind takes effect in the next tick, unless the next input replaces it first.
  const bool is_due = inputs_.IsLate(input) || (input.tick == 0 && !context.standing_still);
  if (!input.lanes.empty()) presses_.Note(*context.content.game().input_type(), input.lanes, /*keep=*/is_due);
  const InputFate fate = inputs_.Add(std::move(input), context.max_lead);
  if (awaited_ && Await(*awaited_)) urgent_ = true;
  return fate;
}

bool Intake::Await(int64_t tick) {
  const bool ready = inputs_.ready_through() >= tick;
  awaited_ = ready ? std::nullopt : std::optional(tick);
  return ready;
}

Status Intake::Add(ClientMessage& message, const Context& context) {
  urgent_ = urgent_ || context.standing_still;
  if (const auto* command = std::get_if<PlayerCommand>(&message.body)) return AddCommand(*command, context);
  if (auto* notice = std::get_if<DesyncNotice>(&message.body)) return AddNotice(std::move(*notice), context);
  if (auto* report = std::get_if<DesyncReport>(&message.body)) {
    if (report->text.size() > kMaxDesyncReportBytes)
      return InvalidArgument(Concat("a desync report can have at most ", kMaxDesyncReportBytes, " bytes"));
    report_ = std::move(report->text);
    return {};
  }
  if (context.hello.mode != ClientMode::kRelay || !context.hello.player)
    return InvalidArgument("only a player of a relay world can send checksums and states");
  if (const auto* part = std::get_if<RelayState>(&message.body)) return AddUploadPart(*part, context);
  const Checksum& checksum = std::get<Checksum>(message.body);
  if (checksum.epoch != 0 && checksum.epoch != context.epoch) return {};
  if (checksums_.size() == kMaxChecksums) checksums_.pop_front();
  checksums_.push_back(checksum);
  return {};
}

Status Intake::AddCommand(const PlayerCommand& command, const Context& context) {
  if (!context.hello.player) return InvalidArgument("a spectator cannot send commands");
  Result<RecordValue> value = ReadCommand(command, context.content.game());
  if (!value.ok()) return value.status();
  if (command.sequence <= last_sequence_)
    return InvalidArgument(Concat("command: sequence ", command.sequence, " came after ", last_sequence_));
  if (commands_.size() == kMaxOpenCommands)
    return InvalidArgument(Concat("command: at most ", kMaxOpenCommands, " can wait for their outcomes"));
  last_sequence_ = command.sequence;
  const int64_t tick = command.tick > inputs_.reached() + context.max_lead ? 0 : command.tick;
  commands_.push_back({tick, {*context.hello.player, *std::move(value), command.sequence}});
  return {};
}

std::vector<GameCommand> Intake::TakeCommands(int64_t tick, size_t most) {
  std::vector<GameCommand> due;
  for (; !commands_.empty() && commands_.front().tick <= tick && due.size() < most; commands_.pop_front())
    due.push_back(std::move(commands_.front().command));
  return due;
}

Status Intake::AddNotice(DesyncNotice notice, const Context& context) {
  if (context.hello.mode != ClientMode::kLockstep && context.hello.mode != ClientMode::kRollback)
    return InvalidArgument("only a lockstep or rollback client can tell of a desync");
  if (notice.fingerprints.size() > kMaxFingerprints)
    return InvalidArgument(Concat("a desync notice can have at most ", kMaxFingerprints, " fingerprints"));
  if (notice.first.epoch != context.epoch) return {};
  notice_ = std::move(notice);
  return {};
}

Status Intake::AddUploadPart(const RelayState& part, const Context& context) {
  if (upload_parts_.size() + part.data.size() > RelayLog::kMaxStateBytes)
    return InvalidArgument(Concat("a relay state can have at most ", RelayLog::kMaxStateBytes, " bytes"));
  upload_parts_ += part.data;
  if (part.more) return {};
  std::string data = std::exchange(upload_parts_, {});
  if (part.epoch == 0 || part.epoch == context.epoch) upload_ = {context.epoch, part.tick, std::move(data)};
  return {};
}

}  // namespace tactus::netplay
