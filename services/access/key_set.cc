#include "services/access/key_set.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "services/access/jwk.h"
#include "services/base/status.h"

namespace tactus {
namespace {

using Json = nlohmann::json;

constexpr size_t kMaxKeys = 64;
constexpr size_t kMaxIdBytes = 128;

Jwk TextMembers(const Json& object) {
  Jwk jwk;
  for (const auto& [name, value] : object.items()) {
    if (value.is_string()) jwk.emplace(name, value.get<std::string>());
  }
  return jwk;
}

}  // namespace

absl::Status CheckKeySet(std::span<const TokenKey> keys) {
  if (keys.size() > kMaxKeys)
    return absl::InvalidArgumentError(absl::StrCat("there can be at most ", kMaxKeys, " keys"));
  for (const TokenKey& key : keys) {
    if (key.id.empty() || key.id.size() > kMaxIdBytes || !std::ranges::all_of(key.id, absl::ascii_isgraph)) {
      return absl::InvalidArgumentError(
          absl::StrCat("each key needs a \"kid\" of 1 to ", kMaxIdBytes, " ASCII characters, with no space"));
    }
    if (std::ranges::count(keys, key.id, &TokenKey::id) > 1)
      return absl::InvalidArgumentError(absl::StrCat("two keys have the id ", key.id));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<TokenKey>> ParseKeySet(std::string_view text) {
  const Json set = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  const auto items = set.find("keys");
  if (items == set.end() || !items->is_array())
    return absl::InvalidArgumentError(
        "it must be JSON of the form {\"keys\": [...]}, as `tactus token keygen` writes");
  std::vector<TokenKey> keys;
  for (size_t i = 0; i < items->size() && keys.size() <= kMaxKeys; ++i) {
    const Jwk jwk = TextMembers((*items)[i]);
    if (jwk.contains("use") && jwk.at("use") != "sig") continue;
    absl::StatusOr<TokenKey> key = ReadJwk(jwk);
    if (!key.ok()) return About(absl::StrCat("key ", i + 1), key.status());
    keys.push_back(*std::move(key));
  }
  RETURN_IF_ERROR(CheckKeySet(keys));
  return keys;
}

std::string WriteKeySet(std::span<const TokenKey> keys) {
  Json items = Json::array();
  for (const TokenKey& key : keys) items.emplace_back(WriteJwk(key));
  return Json{{"keys", items}}.dump(2) + "\n";
}

}  // namespace tactus
