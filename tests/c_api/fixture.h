#pragma once

#include <chrono>
#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "tactus.h"
#include "tests/e2e/harness.h"

namespace tactus::e2e {

using ::testing::HasSubstr;

MATCHER(Succeeds, "") {
  if (arg != TACTUS_OK) *result_listener << tactus_error_message();
  return arg == TACTUS_OK;
}

MATCHER_P2(Fails, code, cause, "") {
  *result_listener << tactus_error_message();
  return arg == code && std::string_view(tactus_error_message()).find(cause) != std::string_view::npos;
}

inline std::string ReadDataFile(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

// A client, with the reads that tests make. Each expects success.
class TestClient {
 public:
  TestClient() { EXPECT_THAT(tactus_create(&handle_), Succeeds()); }
  TestClient(const TestClient&) = delete;
  ~TestClient() { tactus_destroy(handle_); }

  operator tactus_client() const { return handle_; }

  TestClient& Set(int32_t option, int64_t value) {
    EXPECT_THAT(tactus_set_option_integer(handle_, option, value), Succeeds());
    return *this;
  }
  TestClient& SetText(int32_t option, const std::string& value) {
    EXPECT_THAT(tactus_set_option_text(handle_, option, value.c_str()), Succeeds());
    return *this;
  }

  tactus_status status() const { return Get(tactus_get_status); }
  tactus_stats stats() const { return Get(tactus_get_stats); }
  tactus_world world() const { return Get(tactus_get_world); }
  tactus_news news() const { return Get(tactus_get_news); }
  tactus_outcome TakeOutcome() const { return Get(tactus_take_outcome); }
  uint64_t hash() const {
    uint64_t hash = 0;
    int64_t tick = 0;
    EXPECT_THAT(tactus_get_hash(handle_, &hash, &tick), Succeeds());
    return hash;
  }
  double Number(tactus_entity entity, const char* path) const {
    double number = 0;
    EXPECT_THAT(tactus_get_number(handle_, entity, path, &number), Succeeds());
    return number;
  }
  std::vector<tactus_entity> Entities(const char* components) const {
    std::vector<tactus_entity> entities(kRoom);
    uint32_t count = 0;
    EXPECT_THAT(tactus_read_entities(handle_, Select(components), entities.data(), kRoom, &count),
                Succeeds());
    entities.resize(count);
    return entities;
  }
  std::vector<double> Column(const char* components, const char* path) const {
    std::vector<double> numbers(kRoom);
    uint32_t count = 0;
    EXPECT_THAT(tactus_read_doubles(handle_, Select(components), path, numbers.data(), kRoom, &count),
                Succeeds());
    numbers.resize(count);
    return numbers;
  }
  tactus_group Select(const char* components) const {
    tactus_group group = 0;
    EXPECT_THAT(tactus_select(handle_, components, &group), Succeeds());
    return group;
  }
  // In the arena. 0 if the player has none.
  tactus_entity FighterOf(int64_t player) const {
    for (const tactus_entity entity : Entities("Avatar")) {
      if (Number(entity, "Avatar.player") == static_cast<double>(player)) return entity;
    }
    return 0;
  }

 private:
  static constexpr uint32_t kRoom = 4096;

  template <class T>
  T Get(tactus_code (*get)(tactus_client, T*)) const {
    T value{};
    EXPECT_THAT(get(handle_, &value), Succeeds());
    return value;
  }

  tactus_client handle_ = 0;
};

class CApiTest : public ServerTest {
 protected:
  static std::string ArenaScene() { return std::filesystem::absolute("examples/arena/arena.yaml"); }

  void OpenScene(const TestClient& client, const std::string& scene) const {
    ASSERT_THAT(Tactus("run " + scene + " --ticks 0 --save start.save"), Prints(::testing::_));
    const std::string save = ReadFile("start.save");
    ASSERT_THAT(tactus_open_save(client, save.data(), save.size()), Succeeds());
  }

  void Serve(const std::string& world, const std::string& scene, const std::string& flags = "") {
    StartServer("--web 127.0.0.1:0 " + flags);
    CallJson("world create " + world + " " + scene);
  }
  // Updates them until `done`, for at most about a minute. One that has ended is left to `done`.
  static bool PlayUntil(const std::vector<tactus_client>& clients, const std::function<bool()>& done) {
    for (int frame = 0; frame < 6000; ++frame) {
      for (const tactus_client client : clients) tactus_update(client, tactus_now_ms());
      if (done()) return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
  }
  // Gives the code that it ended with, or TACTUS_OK once it has joined.
  tactus_code Join(TestClient& client, const std::string& world) const {
    client.SetText(TACTUS_OPTION_WORLD, world);
    EXPECT_THAT(tactus_connect(client, web_url_.c_str()), Succeeds());
    EXPECT_TRUE(PlayUntil({client}, [&] { return client.status().state != TACTUS_STATE_CONNECTING; }));
    return tactus_update(client, tactus_now_ms());
  }
};

}  // namespace tactus::e2e
