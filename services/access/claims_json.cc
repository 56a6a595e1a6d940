#include "services/access/claims_json.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "services/base/status.h"

namespace tactus {
namespace {

using Json = nlohmann::json;

// How far ahead the issuer's clock can be.
constexpr absl::Duration kClockSkew = absl::Minutes(1);
// The year 5138. A time in milliseconds is past it, and would otherwise never come.
constexpr double kLastSecond = 1e11;

absl::Status MustBe(std::string_view name, std::string_view what) {
  return absl::InvalidArgumentError(absl::StrCat(name, " must be ", what));
}

// Null stands for a claim that is left out.
const Json& Find(const Json& payload, const char* name) {
  static const Json kAbsent;
  const auto found = payload.find(name);
  return found == payload.end() ? kAbsent : *found;
}

absl::StatusOr<std::string> ReadText(const Json& payload, const char* name) {
  const Json& value = Find(payload, name);
  if (!payload.contains(name)) return "";
  // A world that is empty or null would pass for every world.
  if (!value.is_string() || value.get<std::string>().empty()) return MustBe(name, "text that is not empty");
  return value.get<std::string>();
}

// Text too, since JavaScript's numbers end at 2^53.
absl::StatusOr<std::optional<int64_t>> ReadInteger(const Json& payload, const char* name) {
  const Json& value = Find(payload, name);
  if (value.is_null()) return std::nullopt;
  int64_t number = 0;
  if (absl::SimpleAtoi(value.is_string() ? value.get<std::string>() : value.dump(), &number)) return number;
  return MustBe(name, "a whole number");
}

Json WriteInteger(int64_t number) {
  return number < int64_t{1} << 53 ? Json(number) : Json(absl::StrCat(number));
}

absl::StatusOr<absl::Time> ReadTime(const Json& payload, const char* name) {
  const Json& value = Find(payload, name);
  const double seconds = value.is_number() ? value.get<double>() : -1;
  if (seconds < 0 || seconds > kLastSecond) return MustBe(name, "a number of seconds since 1970");
  return absl::UnixEpoch() + absl::Seconds(seconds);
}

absl::Status CheckAudienceAndStart(const Json& payload, std::string_view audience, absl::Time now) {
  const Json& given = Find(payload, "aud");
  const auto is_ours = [&](const Json& name) {
    return name.is_string() && name.get<std::string>() == audience;
  };
  if (given.is_array() ? std::none_of(given.begin(), given.end(), is_ours) : !is_ours(given))
    return MustBe("aud", absl::StrCat("\"", audience, "\""));
  if (Find(payload, "nbf").is_null()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const absl::Time start, ReadTime(payload, "nbf"));
  return now + kClockSkew >= start ? absl::OkStatus() : absl::InvalidArgumentError("its nbf has not come");
}

}  // namespace

absl::StatusOr<Claims> ReadClaims(std::string_view text, std::string_view audience, std::string_view issuer,
                                  absl::Time now) {
  const Json payload = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  RETURN_IF_ERROR(CheckAudienceAndStart(payload, audience, now));
  if (!issuer.empty() && ReadText(payload, "iss").value_or("") != issuer)
    return MustBe("iss", absl::StrCat("\"", issuer, "\""));
  const std::optional<Role> role = RoleNamed(ReadText(payload, "role").value_or(""));
  if (!role) return MustBe("role", "admin, player or spectator");
  const Json& whole_world = Find(payload, "whole_world");
  if (!whole_world.is_null() && !whole_world.is_boolean()) return MustBe("whole_world", "true or false");
  Claims claims{.role = *role, .whole_world = whole_world == true};
  ASSIGN_OR_RETURN(claims.expiry, ReadTime(payload, "exp"));
  ASSIGN_OR_RETURN(claims.world, ReadText(payload, "world"));
  ASSIGN_OR_RETURN(claims.subject, ReadText(payload, "sub"));
  ASSIGN_OR_RETURN(claims.player, ReadInteger(payload, "player"));
  ASSIGN_OR_RETURN(claims.team, ReadInteger(payload, "team"));
  ASSIGN_OR_RETURN(claims.max_streams, ReadInteger(payload, "max_streams"));
  RETURN_IF_ERROR(CheckClaims(claims));
  return claims;
}

Json WriteClaims(const Claims& claims, std::string_view audience, std::string_view issuer) {
  Json payload = {
      {"aud", audience}, {"exp", absl::ToUnixSeconds(claims.expiry)}, {"role", NameOf(claims.role)}};
  if (!issuer.empty()) payload["iss"] = issuer;
  if (!claims.world.empty()) payload["world"] = claims.world;
  if (!claims.subject.empty()) payload["sub"] = claims.subject;
  if (claims.player) payload["player"] = WriteInteger(*claims.player);
  if (claims.team) payload["team"] = WriteInteger(*claims.team);
  if (claims.max_streams) payload["max_streams"] = *claims.max_streams;
  if (claims.whole_world) payload["whole_world"] = true;
  return payload;
}

}  // namespace tactus
