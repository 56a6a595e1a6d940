// How a client proves itself to a server, and checks the server. docs/security.md explains them.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace tactus {

// PEM text, but for the name.
struct TlsOptions {
  // Who must have signed the server's certificate. Empty for the authorities that the system trusts.
  std::string authorities;
  // For a server that asks for a client's certificate.
  std::string certificate_chain;
  std::string private_key;
  // What the server's certificate must name, after a redirect too. Empty for the host that is dialled.
  std::string server_name;
};

struct Credentials {
  // Empty for plain text.
  std::optional<TlsOptions> tls;
  std::string token;
  // In place of `token`. It is called for each stream, inside Connect or Update, so give the newest token
  // that you have and do not block. With it, a client whose token has expired reconnects.
  std::function<std::string()> token_source;
  // Otherwise a token goes in plain text only to a loopback address.
  bool allow_plain_text_token = false;

  std::string CurrentToken() const { return token_source ? token_source() : token; }
};

}  // namespace tactus
