#pragma once

#include <memory>
#include <string>

#include "services/store/sql/connection.h"

namespace tactus::sql {

// Makes the file if it is missing.
absl::StatusOr<std::unique_ptr<Connection>> ConnectToSqlite(const std::string& path);

}  // namespace tactus::sql
