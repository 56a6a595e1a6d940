#include "sim/netplay/host/player_input_channel.h"

#include <algorithm>
#include <utility>

#include "sim/netplay/confirmed_frame.h"

namespace tactus::netplay {

void PlayerInputChannel::Attach(PeerPtr peer) {
  peer_ = std::move(peer);
  mode_ = peer_->hello().mode;
  client_ = OutcomeLog::ClientOf(peer_->hello().resume_token);
  peer_->Access([this](Session& session) { session.Seat(outcomes_.last()); });
  has_new_replies_ = true;
  ready_through_ = 0;
  last_input_.reset();
  // Once a new command has been taken, what the client has sent can be this server's alone.
  if (outcomes_.last() == last_loaded_)
    last_sent_before_load_ = std::max(last_sent_before_load_, peer_->hello().last_sent_command);
}

void PlayerInputChannel::Restart() {
  ready_through_ = 0;
  was_restored_ = true;
  // The frames that its replies wait for may never be stored, now that their history has been replaced.
  has_new_replies_ = true;
}

bool PlayerInputChannel::IsReady(int64_t tick) {
  if (mode_ == ClientMode::kGhost || timed_out_) return true;
  bool ready = false;
  if (peer_ != nullptr) peer_->Access([&](Session& session) { ready = session.intake().Await(tick); });
  return ready;
}

bool PlayerInputChannel::HasCommands() const {
  bool has = false;
  if (peer_ != nullptr) peer_->Access([&](Session& session) { has = session.intake().has_commands(); });
  return has;
}

void PlayerInputChannel::AddCommands(int64_t tick, size_t most, std::vector<Command>& commands) {
  std::vector<GameCommand> due;
  if (peer_ != nullptr)
    peer_->Access([&](Session& session) { due = session.intake().TakeCommands(tick, most); });
  for (GameCommand& command : due) {
    if (command.sequence > outcomes_.last()) {
      outcomes_.Add(client_, command.sequence);
      if (was_restored_ && command.sequence <= last_sent_before_load_) {
        Answer(command.sequence,
               DataLoss("the command was sent before a restart and a restore, and the save may hold it"));
      } else if (refusal_) {
        Answer(command.sequence, FailedPrecondition(std::string(*refusal_)));
      } else {
        commands.push_back(FromPlayer(std::move(command)));
      }
    } else {
      SendOutcome({command.sequence, outcomes_.OutcomeOf(client_, command.sequence)});
    }
  }
}

void PlayerInputChannel::Answer(uint64_t sequence, const Status& status) {
  SendOutcome({sequence, status});
  if (!status.ok()) outcomes_.Refuse(sequence, status);
}

void PlayerInputChannel::SendOutcome(const CommandOutcome& outcome) {
  if (peer_ == nullptr) return;
  peer_->Access([&](Session& session) {
    if (!session.ending()) session.outcomes().Hold(outcome);
  });
  has_new_replies_ = true;
}

void PlayerInputChannel::TakeHeldReplies(HeldReplies& replies) {
  if (has_new_replies_ && peer_ != nullptr) replies.Add(peer_);
  has_new_replies_ = false;
}

void PlayerInputChannel::AddInput(const WorldState& before, Frame& frame, RelayTick& relay) {
  const int64_t tick = before.tick() + 1;
  int64_t ready_through = ready_through_;
  int64_t late_by = 0;
  uint64_t pressed = 0;
  if (peer_ != nullptr) {
    peer_->Access([&](Session& session) {
      InputQueue& inputs = session.intake().inputs();
      ready_through = inputs.ready_through();
      std::optional<Input> due = inputs.Take(tick);
      if (due && due->tick != 0) late_by = tick - due->tick;
      if (due) last_input_ = std::move(due);
      pressed = session.intake().presses().Take(tick);
    });
  }
  const bool missing = TrackLateness(ready_through, before);
  if (missing) frame.substituted.push_back(player_);

  const bool stands = last_input_ && !absent_;
  const RecordType* type = before.content().game().input_type();
  if (before.content().settings<PlaySettings>().is_relay()) {
    relay.inputs.push_back({player_, stands ? last_input_->opaque : std::string(), missing});
  } else if (type != nullptr && stands) {
    AddInputIfNew(before,
                  {player_, WithButtons(*type, last_input_->lanes, pressed), last_input_->view_lag, late_by},
                  frame);
  } else if (type != nullptr) {
    AddInputIfNew(before, {player_, type->defaults}, frame);
  }
}

bool PlayerInputChannel::TrackLateness(int64_t ready_through, const WorldState& before) {
  // A ghost client sends an input only when it has a new one, so none of its inputs is ever missing.
  if (mode_ == ClientMode::kGhost) return absent_ = peer_ == nullptr;
  const bool heard = std::exchange(ready_through_, ready_through) < ready_through;
  const bool missing = ready_through <= before.tick();
  if (!missing) timed_out_ = false;
  if (heard || !missing) {
    silent_ticks_ = 0;
    absent_ = false;
  } else if (!before.paused()) {  // Nobody could have sent inputs for the steps of a paused world.
    ++silent_ticks_;
  }
  const Content& content = before.content();
  if (content.tick_length() * silent_ticks_ >= content.settings<PlaySettings>().input_timeout) absent_ = true;
  return missing;
}

}  // namespace tactus::netplay
