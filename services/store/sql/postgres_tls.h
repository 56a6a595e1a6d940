#pragma once

#include <string>

namespace tactus::sql {

// The options to add to a URL so that the link to its database is verified. An empty one is left to libpq.
struct PostgresTls {
  std::string sslmode;
  std::string sslrootcert;
};

// Chooses verify-full, unless every host is on this machine or the operator has chosen another mode. It reads
// the URL, the PG variables and the service file as libpq does, and makes no connection.
PostgresTls ChoosePostgresTls(const std::string& url);

}  // namespace tactus::sql
