#include <algorithm>
#include <filesystem>
#include <optional>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "services/access/key_set.h"
#include "services/access/secret_file.h"
#include "services/base/status.h"
#include "services/cli/commands.h"
#include "services/cli/escape.h"

namespace tactus::cli {
namespace {

// Names the file in an error.
template <class T>
absl::StatusOr<T> InFile(std::string_view path, absl::StatusOr<T> result) {
  return result.ok() ? std::move(result) : About(path, result.status());
}

struct KeygenFlags {
  std::string algorithm;
  std::string key_id;
  std::string from_pem;

  void Declare(FlagSet& flags) {
    flags.Add("--algorithm ES256|EdDSA|Ed25519|RS256|HS256", &algorithm, "The kind of key; otherwise ES256");
    flags.Add("--key-id ID", &key_id, "The key's id; otherwise a random one");
    flags.Add("--from-pem FILE", &from_pem, "Add this public or private key, and make none");
  }
};

// `path` is that of a PEM file, or empty to make a key.
absl::StatusOr<TokenKey> NewKey(const std::string& algorithm, const std::string& path) {
  if (path.empty()) return GenerateKey(AlgorithmNamed(algorithm).value_or(Algorithm::kES256));
  if (!algorithm.empty()) return UsageError("give --algorithm or --from-pem, not both");
  ASSIGN_OR_RETURN(const std::string pem, ReadSecretFile(path));
  return InFile(path, KeyFromPem(pem));
}

// `algorithm` is empty for a key that Tactus cannot use.
absl::Status SaveKeys(const Invocation& call, const std::string& text, std::string_view verb,
                      std::string_view id, std::optional<Algorithm> algorithm) {
  ASSIGN_OR_RETURN(const KeySet set, ParseKeySet(text));
  RETURN_IF_ERROR(WriteSecretFile(call.arguments[0], text));
  return call.Print(
      {{"id", id}, {"algorithm", algorithm ? Json(NameOf(*algorithm)) : Json()}, {"keys", set.keys.size()}},
      absl::StrCat(verb, " the ", algorithm ? NameOf(*algorithm) : "unused", " key ", Printable(id), "\n"));
}

absl::Status Keygen(const Invocation& call, const KeygenFlags& flags) {
  const std::string& path = call.arguments[0];
  std::string text = WriteKeySet({});
  if (std::error_code error; std::filesystem::exists(path, error) || error) {
    ASSIGN_OR_RETURN(text, ReadSecretFile(path));
  }
  ASSIGN_OR_RETURN(TokenKey key, NewKey(flags.algorithm, flags.from_pem));
  if (!flags.key_id.empty()) key.id = flags.key_id;
  ASSIGN_OR_RETURN(text, InFile(path, WithKey(text, key)));
  return SaveKeys(call, text, "Added", key.id, key.algorithm);
}

absl::Status Withdraw(const Invocation& call) {
  const std::string& path = call.arguments[0];
  const std::string& id = call.arguments[1];
  ASSIGN_OR_RETURN(const std::string text, ReadSecretFile(path));
  ASSIGN_OR_RETURN(const KeySet before, InFile(path, ParseKeySet(text)));
  const absl::StatusOr<std::string> rest = WithoutKey(text, id);
  if (!rest.ok()) return absl::NotFoundError(absl::StrCat(path, " has no key ", Quote(id)));
  const auto key = std::ranges::find(before.keys, id, &TokenKey::id);
  return SaveKeys(call, *rest, "Withdrew", id,
                  key == before.keys.end() ? std::nullopt : std::optional(key->algorithm));
}

absl::Status PrintPublic(const Invocation& call) {
  ASSIGN_OR_RETURN(const std::string text, ReadSecretFile(call.arguments[0]));
  ASSIGN_OR_RETURN(const std::string public_text, InFile(call.arguments[0], PublicPartOf(text)));
  return call.out.Write(public_text);
}

}  // namespace

std::vector<Subcommand> KeyCommands() {
  return {{"token keygen", "KEYS", "Add a key for signing tokens to a file, or make the file", Keygen,
           "The file is a JSON Web Key Set, which only its owner can read.\n"},
          {"token public", "KEYS", "Print a key file without its private parts, for servers", PrintPublic},
          {"token withdraw", "KEYS ID", "Remove a key from a file, and so end its tokens", Withdraw}};
}

}  // namespace tactus::cli
