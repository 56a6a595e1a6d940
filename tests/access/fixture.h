#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "services/access/test_support.h"
#include "services/host/test_game.h"
#include "services/rpc/test_client.h"

namespace tactus::testing {

// A server that asks for tokens. Call has an admin's.
class AccessTest : public ServerTest {
 protected:
  AccessTest() {
    options_.data_folder = "";
    options_.web.listen = "127.0.0.1:0";
    options_.access = {.token_keys_file = keys_.file(),
                       .recheck_interval = absl::Milliseconds(10),
                       .clock = [this] { return absl::Now() + absl::Hours(hours_ahead_.load()); }};
    token_ = Lasting({.role = Role::kAdmin});
    Restart();
  }
  // Its clock reads this object.
  ~AccessTest() override { server_ = nullptr; }

  // These two last an hour.
  std::string PlayerToken(int64_t player) const {
    return keys_.Token({.role = Role::kPlayer, .world = "w", .player = player});
  }
  std::string SpectatorToken() const { return keys_.Token({.world = "w"}); }
  std::string Lasting(Claims claims) const {
    claims.expiry = absl::Now() + absl::Hours(1000);
    return keys_.Token(claims);
  }

  absl::Status CallAs(std::string token, std::string_view method, std::string_view json,
                      google::protobuf::Message* response = nullptr) {
    std::swap(token, token_);
    absl::Status status = Call(method, json, response);
    token_ = std::move(token);
    return status;
  }
  // Makes worlds/w, paused.
  void CreateFrom(std::string_view scene) {
    Do("CreateWorld",
       absl::StrCat("{'world_id': 'w', 'paused': true, 'scene': '", absl::CEscape(scene), "'}"));
  }
  // `members` are those of the Hello, after its world.
  Player Play(std::string_view token, std::string_view members = "") const {
    return {server_->address(), {absl::StrCat("{'hello': {'world': 'worlds/w'", members, "}}")}, token};
  }

  TestKeys keys_;
  // Of the server's clock.
  std::atomic<int> hours_ahead_ = 0;
};

}  // namespace tactus::testing
