#include <algorithm>
#include <iterator>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "services/access/token.h"
#include "services/base/status.h"
#include "services/cli/access/access_flags.h"
#include "services/cli/access/dial.h"
#include "services/cli/access/key_commands.h"
#include "services/cli/shared_flags.h"

ABSL_DECLARE_FLAG(std::string, token_keys);
ABSL_DECLARE_FLAG(std::string, token_audience);
ABSL_DECLARE_FLAG(std::string, token_issuer);
ABSL_DECLARE_FLAG(std::string, key_id);
ABSL_FLAG(std::string, role, "", "What its bearer may do");
ABSL_FLAG(std::string, world, "", "The world that it is for; an admin with none has them all");
ABSL_FLAG(std::optional<int64_t>, team, std::nullopt, "The player's team");
ABSL_FLAG(bool, whole_world, false, "Allow lockstep and rollback, even if the scene does not list them");
ABSL_FLAG(std::optional<int64_t>, streams, std::nullopt, "How many streams it can have at once; otherwise 8");
ABSL_FLAG(std::string, subject, "", "Who its bearer is, in your own terms");
ABSL_FLAG(std::string, expires_in, "1h", "How long it lasts, such as 90s, 15m or 720h");

namespace tactus::cli {
namespace {

constexpr absl::Duration kLongestLife = absl::Hours(10 * 366 * 24);

std::string Audience() {
  const std::string given = absl::GetFlag(FLAGS_token_audience);
  return given.empty() ? std::string(kDefaultAudience) : given;
}

absl::StatusOr<Claims> ReadClaimFlags() {
  const std::string text = absl::GetFlag(FLAGS_expires_in);
  absl::Duration life;
  if (!absl::ParseDuration(text, &life) || life < absl::Seconds(1) || life > kLongestLife)
    return UsageError(
        absl::StrCat("--expires-in takes from 1s to ten years, such as 15m or 720h, not ", Quote(text)));
  Claims claims{.role = *RoleNamed(absl::GetFlag(FLAGS_role)),
                .world = absl::GetFlag(FLAGS_world),
                .player = absl::GetFlag(FLAGS_player),
                .team = absl::GetFlag(FLAGS_team),
                .whole_world = absl::GetFlag(FLAGS_whole_world),
                .max_streams = absl::GetFlag(FLAGS_streams),
                .subject = absl::GetFlag(FLAGS_subject),
                .expiry = absl::Now() + life};
  if (const absl::Status fault = CheckClaims(claims); !fault.ok()) return UsageError(fault.message());
  return claims;
}

absl::StatusOr<TokenKey> ReadSigningKey() {
  const std::string path = absl::GetFlag(FLAGS_token_keys);
  const std::string id = absl::GetFlag(FLAGS_key_id);
  ASSIGN_OR_RETURN(const std::vector<TokenKey> keys, ReadKeyFile(path));
  const auto found = std::find_if(keys.rbegin(), keys.rend(), [&](const TokenKey& key) {
    return !key.signing.empty() && (id.empty() || key.id == id);
  });
  if (found != keys.rend()) return *found;
  return absl::NotFoundError(absl::StrCat(path, " has no private key", id.empty() ? "" : " " + Quote(id)));
}

std::string TimeText(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", time, absl::UTCTimeZone());
}

absl::Status Create(const Invocation& call) {
  ASSIGN_OR_RETURN(const Claims claims, ReadClaimFlags());
  ASSIGN_OR_RETURN(const TokenKey key, ReadSigningKey());
  ASSIGN_OR_RETURN(const std::string token,
                   SignToken(key, claims, Audience(), absl::GetFlag(FLAGS_token_issuer)));
  return call.Print(
      Json::Object({{"token", token}, {"key_id", key.id}, {"expire_time", TimeText(claims.expiry)}}),
      token + "\n");
}

absl::Status Check(const Invocation& call) {
  ASSIGN_OR_RETURN(const std::string token, ReadToken());
  if (token.empty()) return UsageError("give the token as TACTUS_TOKEN, or with --token-file");
  ASSIGN_OR_RETURN(const std::vector<TokenKey> keys, ReadKeyFile(absl::GetFlag(FLAGS_token_keys)));
  const TokenVerifier verifier(keys, Audience(), absl::GetFlag(FLAGS_token_issuer));
  ASSIGN_OR_RETURN(const Caller caller, verifier.Verify(token, absl::Now()));
  Json json = Json::Object();
  std::string text;
  const auto add = [&](std::string_view name, const auto& value) {
    json.Set(name, value);
    absl::StrAppend(&text, name, ": ", Printable(absl::StrCat(value)), "\n");
  };
  add("role", NameOf(caller.role));
  if (!caller.world.empty()) add("world", caller.world);
  if (caller.player) add("player", *caller.player);
  if (caller.team) add("team", *caller.team);
  if (caller.max_streams) add("max_streams", *caller.max_streams);
  if (!caller.subject.empty()) add("subject", caller.subject);
  add("expire_time", TimeText(caller.expiry));
  json.Set("whole_world", caller.whole_world);
  return call.Print(json, caller.whole_world ? text + "whole_world: true\n" : text);
}

}  // namespace

std::vector<Subcommand> TokenCommands() {
  constexpr Option kKeys = {.name = "token-keys", .value = "FILE", .required = true, .help = "The key file"};
  constexpr Option kAudience = {"token-audience", "TEXT"};
  constexpr Option kIssuer = {"token-issuer", "TEXT"};
  const std::vector<Option> create_options = {
      kKeys,
      {.name = "role", .value = "admin|player|spectator", .required = true},
      {"world", "NAME"},
      {"player", "P"},
      {"team", "T"},
      {"whole-world"},
      {"streams", "N"},
      {"subject", "TEXT"},
      {"expires-in", "TIME"},
      {.name = "key-id", .value = "ID", .help = "Sign with this key; otherwise the file's last private one"},
      kAudience,
      kIssuer};
  std::vector<Subcommand> commands = {{"token create", "", "Print a signed token", create_options, Create},
                                      {"token check",
                                       "",
                                       "Say what a token grants, or why a server would refuse it",
                                       {kKeys, {"token-file", "FILE"}, kAudience, kIssuer},
                                       Check}};
  std::ranges::move(KeyCommands(), std::back_inserter(commands));
  return commands;
}

}  // namespace tactus::cli
