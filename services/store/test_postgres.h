#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace tactus::testing {

// A real PostgreSQL server, from tools/postgres.lock, on a Unix socket in a folder of its own. It ends with
// this object, or with the process. Any failure aborts the test. Its target must be a postgres_test.
class TestPostgres {
 public:
  // One for the whole test program. The first call must be on the main thread.
  static TestPostgres& Shared();

  TestPostgres();
  TestPostgres(const TestPostgres&) = delete;
  TestPostgres& operator=(const TestPostgres&) = delete;
  ~TestPostgres();

  // The URL of its database, which it empties first.
  std::string FreshDatabase() const;
  // As the role `tactus`. Any other role needs its password.
  void RunSql(const std::string& script) const;
  // The path of one of its programs, such as psql.
  std::string Program(const std::string& name) const { return programs_ / name; }

  // Restarts it on a free port of 127.0.0.1 too, which it gives. With a certificate and its key, as PEM text,
  // it offers TLS there.
  int ListenOnLoopback(const std::string& certificate = "", const std::string& key = "");

  // As a crash does: with no checkpoint, and no word to its clients.
  void Stop();
  // Returns once it takes connections.
  void Start();

 private:
  std::string url() const;
  pid_t Spawn(const std::vector<std::string>& argv) const;
  std::string Log() const;

  std::filesystem::path folder_;
  std::filesystem::path programs_;
  int port_ = 5432;
  bool listens_ = false;
  bool has_tls_ = false;
  pid_t server_ = 0;
};

}  // namespace tactus::testing
