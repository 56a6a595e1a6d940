#include "services/server/stop_grpc.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <filesystem>
#include <future>
#include <optional>
#include <string>

#include "grpcpp/server.h"

namespace tactus {
namespace {

namespace fs = std::filesystem;

std::optional<int> LocalPort(int descriptor) {
  sockaddr_in6 address{};  // IPv4's has its family and its port in the same places.
  socklen_t size = sizeof address;
  if (getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size) != 0) return std::nullopt;
  if (address.sin6_family != AF_INET && address.sin6_family != AF_INET6) return std::nullopt;
  return ntohs(address.sin6_port);
}

// gRPC does not give out its sockets, so they are found among the process's.
void BreakConnections(int port) {
  std::error_code error;
  for (fs::directory_iterator file("/proc/self/fd", error), end; !error && file != end;
       file.increment(error)) {
    const int descriptor = std::stoi(file->path().filename());
    if (LocalPort(descriptor) != port) continue;
    // gRPC can close it at any time, and its number can then be another socket's.
    const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) continue;
    if (LocalPort(copy) == port) shutdown(copy, SHUT_RDWR);
    close(copy);
  }
}

}  // namespace

void StopGrpc(grpc::Server& server, int port, std::chrono::milliseconds grace) {
  const std::future<void> stopped =
      std::async(std::launch::async, [&] { server.Shutdown(std::chrono::system_clock::now() + grace); });
  // Past its deadline gRPC still waits for each write to end, and one to a frozen peer lasts until TCP gives
  // up.
  if (stopped.wait_for(grace) == std::future_status::timeout) BreakConnections(port);
  stopped.wait();
}

}  // namespace tactus
