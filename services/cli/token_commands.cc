#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "services/access/key_set.h"
#include "services/access/secret_file.h"
#include "services/access/token.h"
#include "services/base/status.h"
#include "services/cli/commands.h"
#include "services/cli/escape.h"
#include "services/cli/read_credentials.h"

namespace tactus::cli {
namespace {

constexpr absl::Duration kLongestLife = absl::Hours(10 * 366 * 24);

absl::StatusOr<absl::Duration> ParseLife(std::string_view flag, std::string_view text) {
  absl::Duration life;
  if (absl::ParseDuration(text, &life) && life >= absl::Seconds(1) && life <= kLongestLife) return life;
  return UsageError(
      absl::StrCat(flag, " takes from 1s to ten years, such as 15m or 720h, not ", Quote(text)));
}

// What signing a token and checking one both need.
struct IssuerFlags {
  std::string keys;
  std::string audience{kDefaultAudience};
  std::string issuer;

  void Declare(FlagSet& flags) {
    flags.Add("--token-keys FILE", &keys, "The key file").Required();
    flags.Add("--token-audience TEXT", &audience, "The audience of tokens");
    flags.Add("--token-issuer TEXT", &issuer, "The issuer that tokens name as their \"iss\"");
  }
};

struct CreateTokenFlags : IssuerFlags {
  std::string role;
  Claims claims;
  absl::Duration life = absl::Hours(1);
  std::string key_id;

  void Declare(FlagSet& flags) {
    IssuerFlags::Declare(flags);
    flags.Add("--role admin|player|spectator", &role, "What its bearer may do").Required();
    flags.Add("--world NAME", &claims.world, "The world that it is for; an admin with none has them all");
    flags.Add("--player P", &claims.player, "The player's number");
    flags.Add("--team T", &claims.team, "The player's team");
    flags.Add("--whole-world", &claims.whole_world,
              "Allow lockstep and rollback, even if the scene does not list them");
    flags.Add("--streams N", &claims.max_streams, "How many streams it can have at once; otherwise 8");
    flags.Add("--subject TEXT", &claims.subject, "Who its bearer is, in your own terms");
    flags.Add("--expires-in TIME", &life, "How long it lasts, such as 90s or 720h; otherwise 1h", ParseLife);
    flags.Add("--key-id ID", &key_id, "Sign with this key; otherwise the file's last private one");
  }
};

struct CheckTokenFlags : IssuerFlags {
  std::string token_file;

  void Declare(FlagSet& flags) {
    IssuerFlags::Declare(flags);
    flags.Add("--token-file FILE", &token_file, kTokenFileHelp);
  }
};

// Gives the keys that can be used, and warns of the others.
absl::StatusOr<std::vector<TokenKey>> ReadKeyFile(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadSecretFile(path));
  ASSIGN_OR_RETURN(KeySet set, About(path, ParseKeySet(text)));
  for (const std::string& reason : set.skipped)
    PrintToStandardError(absl::StrCat(Printable(path), ": skipping ", reason, "\n"));
  return std::move(set.keys);
}

// With no `id`, it gives the file's last private key.
absl::StatusOr<TokenKey> ReadSigningKey(const std::string& path, const std::string& id) {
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

absl::Status CreateToken(const Invocation& call, const CreateTokenFlags& flags) {
  Claims claims = flags.claims;
  claims.role = *RoleNamed(flags.role);
  claims.expiry = absl::Now() + flags.life;
  if (const absl::Status fault = CheckClaims(claims); !fault.ok()) return UsageError(fault.message());
  ASSIGN_OR_RETURN(const TokenKey key, ReadSigningKey(flags.keys, flags.key_id));
  ASSIGN_OR_RETURN(const std::string token, SignToken(key, claims, flags.audience, flags.issuer));
  return call.Print({{"token", token}, {"key_id", key.id}, {"expire_time", TimeText(claims.expiry)}},
                    token + "\n");
}

absl::Status CheckToken(const Invocation& call, const CheckTokenFlags& flags) {
  ASSIGN_OR_RETURN(const std::string token, ReadToken(flags.token_file));
  if (token.empty()) return UsageError("give the token as TACTUS_TOKEN, or with --token-file");
  ASSIGN_OR_RETURN(const std::vector<TokenKey> keys, ReadKeyFile(flags.keys));
  const TokenVerifier verifier(keys, flags.audience, flags.issuer);
  ASSIGN_OR_RETURN(const Caller caller, verifier.Verify(token, absl::Now()));
  Json json;
  std::string text;
  const auto add = [&](std::string_view name, const auto& value) {
    json[name] = value;
    absl::StrAppend(&text, name, ": ", Printable(absl::StrCat(value)), "\n");
  };
  add("role", NameOf(caller.role));
  if (!caller.world.empty()) add("world", caller.world);
  if (caller.player) add("player", *caller.player);
  if (caller.team) add("team", *caller.team);
  if (caller.max_streams) add("max_streams", *caller.max_streams);
  if (!caller.subject.empty()) add("subject", caller.subject);
  add("expire_time", TimeText(caller.expiry));
  json["whole_world"] = caller.whole_world;
  return call.Print(json, caller.whole_world ? text + "whole_world: true\n" : text);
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
  return About(path, KeyFromPem(pem));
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
  ASSIGN_OR_RETURN(text, About(path, WithKey(text, key)));
  return SaveKeys(call, text, "Added", key.id, key.algorithm);
}

absl::Status Withdraw(const Invocation& call) {
  const std::string& path = call.arguments[0];
  const std::string& id = call.arguments[1];
  ASSIGN_OR_RETURN(const std::string text, ReadSecretFile(path));
  ASSIGN_OR_RETURN(const KeySet before, About(path, ParseKeySet(text)));
  const absl::StatusOr<std::string> rest = WithoutKey(text, id);
  if (!rest.ok()) return absl::NotFoundError(absl::StrCat(path, " has no key ", Quote(id)));
  const auto key = std::ranges::find(before.keys, id, &TokenKey::id);
  return SaveKeys(call, *rest, "Withdrew", id,
                  key == before.keys.end() ? std::nullopt : std::optional(key->algorithm));
}

absl::Status PrintPublic(const Invocation& call) {
  ASSIGN_OR_RETURN(const std::string text, ReadSecretFile(call.arguments[0]));
  ASSIGN_OR_RETURN(const std::string public_text, About(call.arguments[0], PublicPartOf(text)));
  return call.out.Write(public_text);
}

}  // namespace

std::vector<Subcommand> TokenCommands() {
  return {{"token create", "", "Print a signed token", CreateToken},
          {"token check", "", "Say what a token grants, or why a server would refuse it", CheckToken},
          {"token keygen", "KEYS", "Add a key for signing tokens to a file, or make the file", Keygen,
           "The file is a JSON Web Key Set, which only its owner can read.\n"},
          {"token public", "KEYS", "Print a key file without its private parts, for servers", PrintPublic},
          {"token withdraw", "KEYS ID", "Remove a key from a file, and so end its tokens", Withdraw}};
}

}  // namespace tactus::cli
