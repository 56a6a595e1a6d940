#pragma once

#include <memory>
#include <string>

#include "absl/time/time.h"
#include "services/store/sql/connection.h"

namespace tactus::sql {

// `url` is in a form that libpq takes. No error quotes its password. A call gives kUnavailable once the
// server has been silent for `timeout`.
absl::StatusOr<std::unique_ptr<Connection>> ConnectToPostgres(const std::string& url,
                                                              const std::string& application_name,
                                                              absl::Duration timeout);

}  // namespace tactus::sql
