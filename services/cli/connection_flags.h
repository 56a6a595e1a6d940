#pragma once

#include <string>
#include <string_view>

#include "services/cli/flags.h"

namespace tactus::cli {

inline constexpr std::string_view kDefaultAddress = "127.0.0.1:7420";
inline constexpr char kTokenFileHelp[] = "The file with the token; otherwise it is TACTUS_TOKEN";

// The flags that say how to reach a server.
struct ConnectionFlags {
  std::string server{kDefaultAddress};
  std::string token_file;
  bool tls = false;
  std::string tls_ca;
  std::string tls_server_name;
  std::string tls_client_cert;
  std::string tls_client_key;
  bool insecure = false;

  void Declare(FlagSet& flags) {
    flags.Add("--server HOST:PORT", &server, "The server to call");
    flags.Add("--token-file FILE", &token_file, kTokenFileHelp);
    flags.Add("--tls", &tls, "Use TLS, as every other --tls flag implies");
    flags.Add("--tls-ca FILE", &tls_ca, "Trust these authorities, in place of the system's");
    flags.Add("--tls-server-name NAME", &tls_server_name,
              "The name that the server's certificate must have; otherwise its host");
    flags.Add("--tls-client-cert FILE", &tls_client_cert, "Show the server this certificate chain");
    flags.Add("--tls-client-key FILE", &tls_client_key, "The private key of that certificate");
    flags.Add("--insecure", &insecure, "Send the token in plain text even to another machine");
  }
};

}  // namespace tactus::cli
