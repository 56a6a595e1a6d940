#include "services/access/key_set.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "services/access/jwk.h"
#include "services/base/status.h"

namespace tactus {
namespace {

using Json = nlohmann::json;

constexpr size_t kMaxKeys = 1024;
constexpr size_t kMaxIdBytes = 128;
// Of RFC 7517, RFC 7518 and RFC 8037.
constexpr auto kPublicMembers = std::to_array<std::string_view>(
    {"kty", "use", "key_ops", "alg", "kid", "x5u", "x5c", "x5t", "x5t#S256", "crv", "x", "y", "n", "e"});

// An object whose "keys" is an array.
absl::StatusOr<Json> ReadSet(std::string_view text) {
  Json set = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  const auto items = set.find("keys");
  // Go writes an empty list as null.
  if (items != set.end() && items->is_null()) *items = Json::array();
  if (items != set.end() && items->is_array()) return set;
  return absl::InvalidArgumentError(
      "it must be JSON in UTF-8, of the form {\"keys\": [...]}, as `tactus token keygen` writes");
}

std::string SetText(const Json& set) { return set.dump(2) + "\n"; }

Jwk TextMembers(const Json& object) {
  Jwk jwk;
  for (const auto& [name, value] : object.items()) {
    if (value.is_string()) jwk.emplace(name, value.get<std::string>());
  }
  return jwk;
}

bool HasMember(const Json& key, const char* name, std::string_view value) {
  const auto found = key.find(name);
  return found != key.end() && found->is_string() && found->get<std::string>() == value;
}

bool IsForSignatures(const Json& key) {
  if (key.contains("use") && !HasMember(key, "use", "sig")) return false;
  const auto operations = key.find("key_ops");
  return operations == key.end() || std::any_of(operations->begin(), operations->end(), [](const Json& name) {
           return name == "verify" || name == "sign";
         });
}

absl::StatusOr<TokenKey> ReadNextKey(const Json& item, std::span<const TokenKey> earlier) {
  if (!IsForSignatures(item)) return absl::InvalidArgumentError("it is not for signatures");
  if (earlier.size() == kMaxKeys)
    return absl::InvalidArgumentError(absl::StrCat("it is past the limit of ", kMaxKeys, " keys"));
  ASSIGN_OR_RETURN(TokenKey key, ReadJwk(TextMembers(item)));
  const auto is_namesake = [&](const TokenKey& other) {
    return other.id == key.id && other.algorithm == key.algorithm;
  };
  if (!key.id.empty() && std::ranges::any_of(earlier, is_namesake))
    return absl::InvalidArgumentError("an earlier key has the same \"kid\" and algorithm");
  return key;
}

}  // namespace

absl::StatusOr<KeySet> ParseKeySet(std::string_view text) {
  ASSIGN_OR_RETURN(const Json set, ReadSet(text));
  KeySet read;
  size_t place = 0;
  for (const Json& item : set.at("keys")) {
    ++place;
    if (absl::StatusOr<TokenKey> key = ReadNextKey(item, read.keys); key.ok()) {
      read.keys.push_back(*std::move(key));
    } else {
      read.skipped.push_back(absl::StrCat("key ", place, ": ", key.status().message()));
    }
  }
  return read;
}

std::string WriteKeySet(std::span<const TokenKey> keys) {
  Json items = Json::array();
  for (const TokenKey& key : keys) items.emplace_back(WriteJwk(key));
  return SetText(Json{{"keys", items}});
}

absl::StatusOr<std::string> WithKey(std::string_view text, const TokenKey& key) {
  ASSIGN_OR_RETURN(Json set, ReadSet(text));
  Json& items = set.at("keys");
  if (key.id.empty() || key.id.size() > kMaxIdBytes || !std::ranges::all_of(key.id, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError(
        absl::StrCat("a new key needs a \"kid\" of 1 to ", kMaxIdBytes, " ASCII characters, with no space"));
  }
  if (std::any_of(items.begin(), items.end(),
                  [&](const Json& item) { return HasMember(item, "kid", key.id); }))
    return absl::InvalidArgumentError(absl::StrCat("two keys would have the id ", key.id));
  if (items.size() >= kMaxKeys)
    return absl::InvalidArgumentError(absl::StrCat("there can be at most ", kMaxKeys, " keys"));
  items.emplace_back(WriteJwk(key));
  return SetText(set);
}

absl::StatusOr<std::string> WithoutKey(std::string_view text, std::string_view id) {
  ASSIGN_OR_RETURN(Json set, ReadSet(text));
  const auto has_id = [&](const Json& item) { return HasMember(item, "kid", id); };
  if (std::erase_if(set.at("keys").get_ref<Json::array_t&>(), has_id) == 0)
    return absl::NotFoundError("it has no key with that id");
  return SetText(set);
}

absl::StatusOr<std::string> PublicPartOf(std::string_view text) {
  ASSIGN_OR_RETURN(const Json set, ReadSet(text));
  Json items = Json::array();
  for (const Json& item : set.at("keys")) {
    if (HasMember(item, "kty", "oct")) {
      return absl::FailedPreconditionError(
          absl::StrCat("key ", items.size() + 1, " is a shared secret, which has no public part"));
    }
    Json& key = items.emplace_back(Json::object());
    for (const auto& [name, value] : item.items()) {
      if (std::ranges::count(kPublicMembers, name) != 0) key[name] = value;
    }
  }
  return SetText(Json{{"keys", items}});
}

}  // namespace tactus
