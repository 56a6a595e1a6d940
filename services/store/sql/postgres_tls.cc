#include "services/store/sql/postgres_tls.h"

#include <libpq-fe.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/address.h"

namespace tactus::sql {
namespace {

using Options = std::map<std::string, std::string>;

// Where Debian, Red Hat, SUSE and Alpine keep the public authorities.
constexpr std::array<const char*, 4> kSystemBundles = {"/etc/ssl/certs/ca-certificates.crt",
                                                       "/etc/pki/tls/certs/ca-bundle.crt",
                                                       "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};

// libpq merges the URL, the service file, the variables and its defaults only for a connection. This one has
// an invalid option, so it fails after that and before any name is looked up.
Options ResolveOptions(const std::string& url, const char* sslrootcert) {
  const std::array<const char*, 4> keys = {"dbname", "channel_binding", "sslrootcert", nullptr};
  const std::array<const char*, 4> values = {url.c_str(), "invalid", sslrootcert, nullptr};
  const std::unique_ptr<PGconn, decltype(&PQfinish)> connection(
      PQconnectStartParams(keys.data(), values.data(), /*expand_dbname=*/1), PQfinish);
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> found(PQconninfo(connection.get()),
                                                                           PQconninfoFree);
  Options options;
  for (const PQconninfoOption* option = found.get(); option != nullptr && option->keyword != nullptr;
       ++option) {
    if (option->val != nullptr) options[option->keyword] = option->val;
  }
  return options;
}

// No host at all is the default Unix socket.
bool IsLocalHost(std::string_view host) {
  if (host.empty() || host.starts_with('/') || host.starts_with('@')) return true;
  return IsLoopback(host) || IsLoopback(absl::StrCat("[", host, "]"));
}

// Each is a list. Where a server has both, libpq connects to its address.
bool AreAllLocal(std::string_view hosts, std::string_view addresses) {
  std::vector<std::string_view> targets = absl::StrSplit(hosts, ',');
  const std::vector<std::string_view> given = absl::StrSplit(addresses, ',');
  targets.resize(std::max(targets.size(), given.size()));
  for (size_t i = 0; i < given.size(); ++i) {
    if (!given[i].empty()) targets[i] = given[i];
  }
  return std::ranges::all_of(targets, IsLocalHost);
}

// libpq's own default for sslrootcert.
bool HasPersonalAuthorities() {
  const char* home = std::getenv("HOME");
  passwd user{};
  passwd* found = nullptr;
  std::array<char, 4096> text{};
  if (home == nullptr || *home == '\0') {
    getpwuid_r(geteuid(), &user, text.data(), text.size(), &found);
    if (found == nullptr) return false;
    home = user.pw_dir;
  }
  return access(absl::StrCat(home, "/.postgresql/root.crt").c_str(), F_OK) == 0;
}

// For libpq, "system" is OpenSSL's variables or else a folder of the OpenSSL that we ship, which can be
// empty.
std::string SystemAuthorities() {
  if (std::getenv("SSL_CERT_FILE") != nullptr || std::getenv("SSL_CERT_DIR") != nullptr) return "system";
  const auto found =
      std::ranges::find_if(kSystemBundles, [](const char* path) { return access(path, R_OK) == 0; });
  return found == kSystemBundles.end() ? "system" : *found;
}

}  // namespace

PostgresTls ChoosePostgresTls(const std::string& url) {
  Options options = ResolveOptions(url, nullptr);
  if (AreAllLocal(options["host"], options["hostaddr"])) return {};
  // sslrootcert=system makes verify-full the default, so any other mode that is left was chosen, even
  // `prefer`.
  if (ResolveOptions(url, "system")["sslmode"] != "verify-full") return {};
  const bool has_authorities = !options["sslrootcert"].empty() || HasPersonalAuthorities();
  return {"verify-full", has_authorities ? "" : SystemAuthorities()};
}

}  // namespace tactus::sql
