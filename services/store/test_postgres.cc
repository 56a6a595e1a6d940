#include "services/store/test_postgres.h"

#include <fcntl.h>
#include <grp.h>
#include <netinet/in.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "services/store/sql/postgres_connection.h"

namespace tactus::testing {
namespace {

namespace fs = std::filesystem;

constexpr absl::Duration kPatience = absl::Seconds(60);

// PostgreSQL does not run as root, so for root it runs as `nobody`. Null for anyone else.
const passwd* OtherUser() {
  if (geteuid() != 0) return nullptr;
  const passwd* user = getpwnam("nobody");
  CHECK(user != nullptr) << "PostgreSQL needs the user `nobody` when the tests run as root";
  return user;
}

int FreePort() {
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof(address);
  CHECK_EQ(bind(probe, reinterpret_cast<sockaddr*>(&address), size), 0);
  CHECK_EQ(getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size), 0);
  close(probe);
  return ntohs(address.sin_port);
}

}  // namespace

TestPostgres& TestPostgres::Shared() {
  static TestPostgres postgres;
  return postgres;
}

TestPostgres::TestPostgres() {
  const char* program = std::getenv("POSTGRES");
  CHECK(program != nullptr) << "POSTGRES is not set: run the test through tools/bazel";
  programs_ = fs::canonical(program).parent_path();
  // A socket's path must be short, which Bazel's folder for the test is not.
  std::string folder = "/tmp/tactus-postgres-XXXXXX";
  CHECK(mkdtemp(folder.data()) != nullptr);
  folder_ = folder;
  if (const passwd* user = OtherUser()) CHECK_EQ(chown(folder_.c_str(), user->pw_uid, user->pw_gid), 0);
  int status = 0;
  waitpid(Spawn({programs_ / "initdb", "--pgdata=data", "--username=tactus", "--auth=trust", "--no-sync",
                 "--encoding=UTF8", "--no-locale"}),
          &status, 0);
  CHECK_EQ(status, 0) << "initdb failed: " << Log();
  std::ofstream(folder_ / "data/pg_hba.conf")
      << "local all tactus trust\nlocal all all scram-sha-256\nhost all tactus 127.0.0.1/32 trust\n";
  Start();
}

TestPostgres::~TestPostgres() {
  if (server_ != 0) Stop();
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string TestPostgres::url() const {
  return absl::StrCat("postgres://tactus@/postgres?port=", port_, "&host=", folder_.string());
}

std::string TestPostgres::FreshDatabase() const {
  RunSql("DROP SCHEMA IF EXISTS tactus CASCADE");
  return url();
}

void TestPostgres::RunSql(const std::string& script) const {
  CHECK_OK(sql::ConnectToPostgres(url(), "test", kPatience).value()->RunScript(script));
}

int TestPostgres::ListenOnLoopback(const std::string& certificate, const std::string& key) {
  Stop();
  const fs::path key_file = folder_ / "data/server.key";
  std::ofstream(folder_ / "data/server.crt") << certificate;
  std::ofstream(key_file) << key;
  fs::permissions(key_file, fs::perms::owner_read | fs::perms::owner_write);
  if (const passwd* user = OtherUser()) CHECK_EQ(chown(key_file.c_str(), user->pw_uid, user->pw_gid), 0);
  port_ = FreePort();
  listens_ = true;
  has_tls_ = !certificate.empty();
  Start();
  return port_;
}

void TestPostgres::Start() {
  // Without fsync a commit still outlives the server, though not the machine.
  server_ = Spawn(
      {programs_ / "postgres", "-D", "data", "-k", folder_, absl::StrCat("--port=", port_),
       listens_ ? "--listen_addresses=127.0.0.1" : "--listen_addresses=", has_tls_ ? "--ssl=on" : "--ssl=off",
       "--fsync=off", "--shared_buffers=16MB", "--dynamic_shared_memory_type=mmap", "--jit=off"});
  for (const absl::Time end = absl::Now() + kPatience;
       !sql::ConnectToPostgres(url(), "test", kPatience).ok();) {
    CHECK(absl::Now() < end && waitpid(server_, nullptr, WNOHANG) == 0)
        << "PostgreSQL did not start: " << Log();
    absl::SleepFor(absl::Milliseconds(10));
  }
}

void TestPostgres::Stop() {
  kill(server_, SIGQUIT);
  waitpid(server_, nullptr, 0);
  server_ = 0;
}

pid_t TestPostgres::Spawn(const std::vector<std::string>& argv) const {
  std::vector<char*> arguments;
  arguments.reserve(argv.size() + 1);
  for (const std::string& argument : argv) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  const passwd* user = OtherUser();
  const int log = open((folder_ / "log").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
  const pid_t child = fork();
  CHECK_GE(child, 0);
  if (child != 0) return close(log), child;
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  const bool ready = chdir(folder_.c_str()) == 0 &&
                     (user == nullptr ||
                      (setgroups(0, nullptr) == 0 && setgid(user->pw_gid) == 0 && setuid(user->pw_uid) == 0));
  // Last, because a change of user clears it.
  prctl(PR_SET_PDEATHSIG, SIGQUIT);
  char* environment[] = {nullptr};
  if (ready) execve(arguments[0], arguments.data(), environment);
  _exit(127);
}

std::string TestPostgres::Log() const {
  std::ostringstream text;
  text << std::ifstream(folder_ / "log").rdbuf();
  return text.str();
}

}  // namespace tactus::testing
