#include "clients/c/core/options.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "clients/c/core/field_path.h"
#include "sim/base/text.h"
#include "tactus.h"

namespace tactus::capi {
namespace {

static_assert(TACTUS_MODE_RELAY == static_cast<int>(ClientMode::kRelay));

Status NoSuchOption(int32_t option, std::string_view kind) {
  return InvalidArgument(Concat("no option that takes ", kind, " has the number ", option));
}

Status CheckRange(std::string_view name, int64_t value, int64_t least, int64_t most) {
  if (value >= least && value <= most) return {};
  return InvalidArgument(
      Concat("TACTUS_OPTION_", name, " must be from ", least, " to ", most, ", not ", value));
}

std::optional<int64_t> UnlessNegative(int64_t id) { return id < 0 ? std::nullopt : std::optional(id); }

Status SetTime(std::string_view name, double milliseconds, TimeSpan& time, int32_t most = 10'000) {
  if (!(milliseconds >= 0 && milliseconds <= most))
    return InvalidArgument(Concat("TACTUS_OPTION_", name, " must be from 0 to ", most));
  time = TimeSpan::FromRaw(std::llround(milliseconds * static_cast<double>(TimeSpan::Milliseconds(1).raw())));
  return {};
}

// One that is too large for a Fixed can never be passed, and becomes the largest.
template <class Target>
Status SetDistance(std::string_view name, double value, Target& distance) {
  if (!(value >= 0)) return InvalidArgument(Concat("TACTUS_OPTION_", name, " must not be negative"));
  const Result<Fixed> fixed = ToFixed(name, value);
  distance = fixed.ok() ? *fixed : Fixed::Max();
  return {};
}

}  // namespace

Status Options::SetText(int32_t option, std::string_view value) {
  switch (option) {
    case TACTUS_OPTION_WORLD:
      session.world = value;
      return {};
    case TACTUS_OPTION_TOKEN:
      if (value.size() > kMaxTokenBytes ||
          std::ranges::any_of(value, [](char c) { return c <= ' ' || c > '~'; }))
        return InvalidArgument("the token is too long, or has a space or a character that is not ASCII");
      token = value;
      return {};
    case TACTUS_OPTION_RESUME_TOKEN:
      if (value.size() < netplay::kMinTokenBytes || value.size() > netplay::kMaxTokenBytes) {
        return InvalidArgument(Concat("a resume token must have ", netplay::kMinTokenBytes, " to ",
                                      netplay::kMaxTokenBytes, " bytes, not ", value.size()));
      }
      session.resume_token = value;
      return {};
    case TACTUS_OPTION_TLS_AUTHORITIES:
      authorities = value;
      return {};
    case TACTUS_OPTION_GAME:
      game = value;
      return {};
    default:
      return NoSuchOption(option, "text");
  }
}

Status Options::SetInteger(int32_t option, int64_t value) {
  constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
  constexpr int64_t kMaxTicks = netplay::SimulationOptions::kMaxTicks;
  switch (option) {
    case TACTUS_OPTION_MODE:
      TACTUS_RETURN_IF_ERROR(CheckRange("MODE", value, TACTUS_MODE_GHOST, TACTUS_MODE_RELAY));
      session.mode = static_cast<ClientMode>(value);
      return {};
    case TACTUS_OPTION_PLAYER:
      TACTUS_RETURN_IF_ERROR(CheckRange("PLAYER", value, -1, kMost));
      session.player = UnlessNegative(value);
      return {};
    case TACTUS_OPTION_TEAM:
      TACTUS_RETURN_IF_ERROR(CheckRange("TEAM", value, -1, kMost));
      session.team = UnlessNegative(value);
      return {};
    case TACTUS_OPTION_TIMEOUT_MS:
      TACTUS_RETURN_IF_ERROR(CheckRange("TIMEOUT_MS", value, 1, kMost));
      connection.timeout = TimeSpan::Milliseconds(value);
      return {};
    case TACTUS_OPTION_RECONNECT_MS:
      TACTUS_RETURN_IF_ERROR(CheckRange("RECONNECT_MS", value, 0, kMost));
      connection.reconnect_for = TimeSpan::Milliseconds(value);
      return {};
    case TACTUS_OPTION_ALLOW_PLAIN_TEXT_TOKEN:
      allow_plain_text_token = value != 0;
      return {};
    case TACTUS_OPTION_MAX_SNAPSHOT_BYTES:
      TACTUS_RETURN_IF_ERROR(CheckRange("MAX_SNAPSHOT_BYTES", value, 0, std::numeric_limits<int32_t>::max()));
      session.max_snapshot_bytes = static_cast<int32_t>(value);
      return {};
    case TACTUS_OPTION_MAX_ROLLBACK:
      TACTUS_RETURN_IF_ERROR(CheckRange("MAX_ROLLBACK", value, 0, kMaxTicks));
      session.simulation.max_rollback = static_cast<int32_t>(value);
      return {};
    case TACTUS_OPTION_INPUT_DELAY:
      TACTUS_RETURN_IF_ERROR(CheckRange("INPUT_DELAY", value, 0, kMaxTicks));
      session.simulation.input_delay = static_cast<int32_t>(value);
      return {};
    case TACTUS_OPTION_PREDICT:
      session.ghosts.should_predict = [value](const GhostRef&) { return value != 0; };
      return {};
    case TACTUS_OPTION_PACED:
      paced = value != 0;
      return {};
    case TACTUS_OPTION_HIDDEN_APPEARANCES:
      hidden_appearances = value != 0;
      return {};
    case TACTUS_OPTION_DATAGRAMS:
      datagrams = value != 0;
      return {};
    default:
      return NoSuchOption(option, "a whole number");
  }
}

Status Options::SetNumber(int32_t option, double value) {
  GhostWorldOptions& ghosts = session.ghosts;
  switch (option) {
    case TACTUS_OPTION_MAX_EXTRAPOLATION_MS:
      return SetTime("MAX_EXTRAPOLATION_MS", value, ghosts.max_extrapolation);
    case TACTUS_OPTION_MAX_PREDICTION_MS:
      return SetTime("MAX_PREDICTION_MS", value, ghosts.max_prediction);
    case TACTUS_OPTION_SMOOTHING_MS:
      return SetTime("SMOOTHING_MS", value, ghosts.smoothing_time);
    case TACTUS_OPTION_SNAP_DISTANCE:
      return SetDistance("SNAP_DISTANCE", value, ghosts.snap_distance);
    case TACTUS_OPTION_TELEPORT_SPEED:
      return SetDistance("TELEPORT_SPEED", value, ghosts.teleport_speed);
    case TACTUS_OPTION_TELEPORT_DISTANCE:
      return SetDistance("TELEPORT_DISTANCE", value, ghosts.teleport_distance);
    case TACTUS_OPTION_MAX_INPUT_DELAY_MS:
      return SetTime("MAX_INPUT_DELAY_MS", value, session.simulation.max_input_delay, /*most=*/1000);
    default:
      return NoSuchOption(option, "a number");
  }
}

Status Options::AddServer(std::string_view address, std::string_view url) {
  TACTUS_ASSIGN_OR_RETURN(ServerUrl parsed, ServerUrl::Parse(url));
  if (servers.size() == kMaxServers && !servers.contains(address))
    return ResourceExhausted(Concat("a client can know at most ", kMaxServers, " servers"));
  servers.insert_or_assign(std::string(address), std::move(parsed));
  return {};
}

}  // namespace tactus::capi
