#include "services/cli/access/key_commands.h"

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "absl/flags/flag.h"
#include "absl/strings/str_cat.h"
#include "services/access/key_set.h"
#include "services/access/secret_file.h"
#include "services/base/status.h"

ABSL_FLAG(std::string, algorithm, "", "The kind of key; otherwise ES256");
ABSL_FLAG(std::string, key_id, "", "The key's id; otherwise a random one");
ABSL_FLAG(std::string, from_pem, "", "Add this public or private key, and make none");

namespace tactus::cli {
namespace {

absl::StatusOr<TokenKey> NewKey() {
  const std::string algorithm = absl::GetFlag(FLAGS_algorithm);
  const std::string path = absl::GetFlag(FLAGS_from_pem);
  if (path.empty()) return GenerateKey(AlgorithmNamed(algorithm).value_or(Algorithm::kES256));
  if (!algorithm.empty()) return UsageError("give --algorithm or --from-pem, not both");
  ASSIGN_OR_RETURN(const std::string pem, ReadSecretFile(path));
  absl::StatusOr<TokenKey> key = KeyFromPem(pem);
  return key.ok() ? std::move(key) : About(path, key.status());
}

absl::Status Save(const Invocation& call, const std::vector<TokenKey>& keys, std::string_view verb,
                  const TokenKey& key) {
  RETURN_IF_ERROR(CheckKeySet(keys));
  RETURN_IF_ERROR(WriteSecretFile(call.arguments[0], WriteKeySet(keys)));
  return call.Print(
      Json::Object({{"id", key.id}, {"algorithm", NameOf(key.algorithm)}, {"keys", keys.size()}}),
      absl::StrCat(verb, " the ", NameOf(key.algorithm), " key ", key.id, "\n"));
}

absl::Status Keygen(const Invocation& call) {
  std::vector<TokenKey> keys;
  if (std::error_code error; std::filesystem::exists(call.arguments[0], error) || error) {
    ASSIGN_OR_RETURN(keys, ReadKeyFile(call.arguments[0]));
  }
  ASSIGN_OR_RETURN(TokenKey key, NewKey());
  if (const std::string id = absl::GetFlag(FLAGS_key_id); !id.empty()) key.id = id;
  keys.push_back(key);
  return Save(call, keys, "Added", key);
}

absl::Status Withdraw(const Invocation& call) {
  ASSIGN_OR_RETURN(std::vector<TokenKey> keys, ReadKeyFile(call.arguments[0]));
  const auto found = std::ranges::find(keys, call.arguments[1], &TokenKey::id);
  if (found == keys.end())
    return absl::NotFoundError(absl::StrCat(call.arguments[0], " has no key ", Quote(call.arguments[1])));
  const TokenKey key = std::move(*found);
  keys.erase(found);
  return Save(call, keys, "Withdrew", key);
}

absl::Status PrintPublic(const Invocation& call) {
  ASSIGN_OR_RETURN(std::vector<TokenKey> keys, ReadKeyFile(call.arguments[0]));
  for (TokenKey& key : keys) {
    if (key.algorithm == Algorithm::kHS256)
      return absl::FailedPreconditionError(
          absl::StrCat("key ", key.id, " is a shared secret, which has no public part"));
    key.signing.clear();
  }
  return call.out.Write(WriteKeySet(keys));
}

}  // namespace

absl::StatusOr<std::vector<TokenKey>> ReadKeyFile(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadSecretFile(path));
  auto keys = ParseKeySet(text);
  return keys.ok() ? std::move(keys) : About(path, keys.status());
}

std::vector<Subcommand> KeyCommands() {
  return {
      {"token keygen",
       "KEYS",
       "Add a key for signing tokens to a file, or make the file",
       {{"algorithm", "ES256|EdDSA|RS256|HS256"}, {"key-id", "ID"}, {"from-pem", "FILE"}},
       Keygen,
       "The file is a JSON Web Key Set, which only its owner can read.\n"},
      {"token public", "KEYS", "Print a key file without its private parts, for servers", {}, PrintPublic},
      {"token withdraw", "KEYS ID", "Remove a key from a file, and so end its tokens", {}, Withdraw}};
}

}  // namespace tactus::cli
