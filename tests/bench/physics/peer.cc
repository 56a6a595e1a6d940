// Peers compile this file outside Bazel, so it uses only the system's libraries.
#include "tests/bench/physics/peer.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <optional>
#include <sstream>
#include <utility>
#include <vector>

namespace tactus::bench {
namespace {

constexpr int kExactDigits = std::numeric_limits<double>::max_digits10;

[[noreturn]] void Fail(const std::string& message) {
  std::cerr << message << '\n';
  std::exit(EXIT_FAILURE);
}

std::string SceneText(const BenchScene& scene) {
  std::ostringstream out;
  out.precision(kExactDigits);
  out << scene.gravity << ' ' << scene.density << ' ' << scene.friction << ' ' << scene.bodies.size();
  for (const SceneBody& body : scene.bodies) {
    out << ' ' << body.dynamic << ' ' << static_cast<int>(body.shape);
    for (const double number : {body.pose.position.x, body.pose.position.y, body.pose.angle, body.half_width,
                                body.half_height, body.radius})
      out << ' ' << number;
    out << ' ' << body.vertices.size();
    for (const Point& vertex : body.vertices) out << ' ' << vertex.x << ' ' << vertex.y;
  }
  return out.str();
}

template <class T>
T ReadNumber(std::istream& in) {
  T number{};
  if (!(in >> number)) Fail("A request lacks a number.");
  return number;
}

BenchScene ReadScene(std::istream& in) {
  BenchScene scene;
  in >> scene.gravity >> scene.density >> scene.friction;
  scene.bodies.resize(ReadNumber<size_t>(in));
  for (SceneBody& body : scene.bodies) {
    body.dynamic = ReadNumber<bool>(in);
    body.shape = static_cast<ShapeKind>(ReadNumber<int>(in));
    in >> body.pose.position.x >> body.pose.position.y >> body.pose.angle;
    in >> body.half_width >> body.half_height >> body.radius;
    body.vertices.resize(ReadNumber<size_t>(in));
    for (Point& vertex : body.vertices) vertex = {ReadNumber<double>(in), ReadNumber<double>(in)};
  }
  return scene;
}

class PeerProcess final : public TimedEngine {
 public:
  explicit PeerProcess(std::string command) : command_(std::move(command)) {
    // A peer that has died is reported by its missing answer.
    std::signal(SIGPIPE, SIG_IGN);
    int requests[2];
    int answers[2];
    if (pipe2(requests, O_CLOEXEC) != 0 || pipe2(answers, O_CLOEXEC) != 0) Fail("Cannot make a pipe.");
    pid_ = fork();
    if (pid_ < 0) Fail("Cannot start a process.");
    if (pid_ == 0) {
      dup2(requests[0], STDIN_FILENO);
      dup2(answers[1], STDOUT_FILENO);
      execl("/bin/sh", "sh", "-c", command_.c_str(), nullptr);
      _exit(127);
    }
    close(requests[0]);
    close(answers[1]);
    requests_ = fdopen(requests[1], "w");
    answers_ = fdopen(answers[0], "r");
  }
  PeerProcess(const PeerProcess&) = delete;
  PeerProcess& operator=(const PeerProcess&) = delete;

  ~PeerProcess() override {
    std::fclose(requests_);
    std::fclose(answers_);
    waitpid(pid_, nullptr, 0);
  }

  // Returns nothing once the peer has closed its output.
  std::optional<std::string> ReadLine() {
    std::string line;
    for (int c = std::getc(answers_); c != '\n'; c = std::getc(answers_)) {
      if (c == EOF) return std::nullopt;
      line.push_back(static_cast<char>(c));
    }
    return line;
  }

  void Build(const BenchScene& scene) override {
    bodies_ = scene.bodies.size();
    Ask("build " + SceneText(scene), 0);
  }
  std::vector<double> TimeSteps(int count) override { return Ask("step " + std::to_string(count), count); }
  size_t Save() override { return static_cast<size_t>(Ask("save", 1)[0]); }
  double TimeRollback() override { return Ask("rollback", 1)[0]; }

  std::vector<Pose> Poses() override {
    const std::vector<double> numbers = Ask("poses", 3 * bodies_);
    std::vector<Pose> poses(bodies_);
    for (size_t i = 0; i < bodies_; ++i)
      poses[i] = {{numbers[3 * i], numbers[3 * i + 1]}, numbers[3 * i + 2]};
    return poses;
  }

 private:
  std::vector<double> Ask(const std::string& request, size_t expected) {
    std::fprintf(requests_, "%s\n", request.c_str());
    std::fflush(requests_);
    const std::optional<std::string> line = ReadLine();
    const std::string verb = request.substr(0, request.find(' '));
    if (!line) Fail("`" + command_ + "` ended without answering `" + verb + "`.");
    std::istringstream in(*line);
    std::vector<double> numbers;
    for (double number = 0; in >> number;) numbers.push_back(number);
    if (numbers.size() != expected) {
      Fail("`" + command_ + "` answered `" + verb + "` with " + std::to_string(numbers.size()) +
           " finite numbers, not " + std::to_string(expected) + ".");
    }
    return numbers;
  }

  const std::string command_;
  pid_t pid_ = 0;
  std::FILE* requests_ = nullptr;
  std::FILE* answers_ = nullptr;
  size_t bodies_ = 0;
};

}  // namespace

std::unique_ptr<TimedEngine> StartPeer(const std::string& command) {
  auto peer = std::make_unique<PeerProcess>(command);
  if (peer->ReadLine() != "ready") return nullptr;
  return peer;
}

void ServePeer(std::unique_ptr<Engine> engine) {
  const std::unique_ptr<TimedEngine> timed = WithTimer(std::move(engine));
  std::cout.precision(kExactDigits);
  std::cout << "ready\n" << std::flush;
  for (std::string verb; std::cin >> verb;) {
    if (verb == "build") {
      timed->Build(ReadScene(std::cin));
    } else if (verb == "step") {
      for (const double time : timed->TimeSteps(ReadNumber<int>(std::cin))) std::cout << time << ' ';
    } else if (verb == "poses") {
      for (const Pose& pose : timed->Poses())
        std::cout << pose.position.x << ' ' << pose.position.y << ' ' << pose.angle << ' ';
    } else if (verb == "save") {
      std::cout << timed->Save();
    } else if (verb == "rollback") {
      std::cout << timed->TimeRollback();
    } else {
      Fail("There is no request `" + verb + "`.");
    }
    std::cout << '\n' << std::flush;
  }
}

}  // namespace tactus::bench
