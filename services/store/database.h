// A thin layer over one SQLite connection.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

struct sqlite3;
struct sqlite3_stmt;

namespace tactus {

// One thread at a time may use it.
class Database {
 public:
  struct Blob {
    std::string_view bytes;
  };
  using Parameters = std::initializer_list<std::variant<int64_t, std::string_view, Blob>>;

  // Gives a result's columns from left to right.
  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    int64_t NextInteger();
    // Of text or a blob.
    std::string NextBytes();

   private:
    sqlite3_stmt* statement_;
    int column_ = 0;
  };

  static absl::StatusOr<Database> Open(const std::string& path);

  // Runs any number of statements that have no parameters.
  absl::Status RunScript(const std::string& sql);
  // `sql` is one statement in a string literal. It is compiled once.
  absl::Status Run(const char* sql, Parameters parameters, absl::FunctionRef<void(Row)> visit = [](Row) {});
  // The first column of the last row, or 0 if there is no row.
  absl::StatusOr<int64_t> ReadInteger(const char* sql, Parameters parameters = {});
  // Commits what `body` does, unless it fails.
  absl::Status Transact(absl::FunctionRef<absl::Status()> body);

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  Database() = default;

  absl::StatusOr<sqlite3_stmt*> Prepare(const char* sql);
  absl::Status Check(int code) const;

  std::unique_ptr<sqlite3, Close> connection_;
  absl::flat_hash_map<const char*, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

}  // namespace tactus
