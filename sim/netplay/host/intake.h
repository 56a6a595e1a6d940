#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/frame.h"
#include "sim/netplay/host/input_queue.h"
#include "sim/netplay/messages.h"
#include "sim/netplay/press_latch.h"

namespace tactus::netplay {

// What one client has sent for its world, until the world's thread takes it.
class Intake {
 public:
  // Past this, the oldest is dropped.
  static constexpr size_t kMaxChecksums = 1024;
  static constexpr size_t kMaxFingerprints = 256;

  // What a message is checked against.
  struct Context {
    const Hello& hello;
    const Content& content;
    int64_t epoch = 0;
    int32_t max_lead = 0;
    // No tick is coming that would take it.
    bool standing_still = false;
  };

  // The world is now at this tick of a new history.
  void Restart(int64_t tick);

  // It must have passed CheckInput.
  InputFate AddInput(Input input, const Context& context);
  // A command, or a message about a desync or of a relay client. An error is the client's fault.
  Status Add(ClientMessage& message, const Context& context);
  // Whether something has come, since the last call, that the world should not leave until its next tick.
  bool TakeUrgency() { return std::exchange(urgent_, false); }

  InputQueue& inputs() { return inputs_; }
  // Has the presses of late inputs. They come in bunches after a lost packet, and only the last is applied.
  PressLatch& presses() { return presses_; }
  // Whether the input for this tick has come. If not, it will be urgent when it does.
  bool Await(int64_t tick);

  bool has_commands() const { return !commands_.empty(); }
  // In order, as far as they are due by this tick.
  std::vector<GameCommand> TakeCommands(int64_t tick, size_t most);

  std::optional<DesyncNotice> TakeNotice() { return std::exchange(notice_, std::nullopt); }
  std::optional<std::string> TakeReport() { return std::exchange(report_, std::nullopt); }
  std::deque<Checksum> TakeChecksums() { return std::exchange(checksums_, {}); }
  std::optional<RelayState> TakeUpload() { return std::exchange(upload_, std::nullopt); }

 private:
  struct WaitingCommand {
    int64_t tick = 0;
    GameCommand command;
  };

  Status AddCommand(const PlayerCommand& command, const Context& context);
  Status AddNotice(DesyncNotice notice, const Context& context);
  Status AddUploadPart(const RelayState& part, const Context& context);

  InputQueue inputs_;
  PressLatch presses_;
  std::optional<int64_t> awaited_;
  bool urgent_ = false;
  std::deque<WaitingCommand> commands_;
  uint64_t last_sequence_ = 0;

  std::optional<DesyncNotice> notice_;
  std::optional<std::string> report_;

  std::deque<Checksum> checksums_;
  std::string upload_parts_;
  std::optional<RelayState> upload_;
};

}  // namespace tactus::netplay
