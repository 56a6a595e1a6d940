#include <atomic>
#include <cmath>
#include <limits>

#include "tests/c_api/fixture.h"

namespace tactus::e2e {
namespace {

TEST_F(CApiTest, ADestroyedHandleIsAnErrorAndIsNotGivenOutAgain) {
  tactus_client first = 0;
  ASSERT_THAT(tactus_create(&first), Succeeds());
  ASSERT_THAT(tactus_destroy(first), Succeeds());
  const TestClient second;
  EXPECT_NE(second, first);
  EXPECT_THAT(tactus_update(first, 0), Fails(TACTUS_INVALID_ARGUMENT, "has been destroyed"));
  EXPECT_THAT(tactus_destroy(first), Fails(TACTUS_INVALID_ARGUMENT, "has been destroyed"));
  EXPECT_THAT(tactus_leave(0), Fails(TACTUS_INVALID_ARGUMENT, "not a client"));
}

TEST_F(CApiTest, EveryNullPointerIsAnError) {
  const TestClient fresh;
  TestClient client;
  OpenScene(client.Set(TACTUS_OPTION_PLAYER, 1), ArenaScene());
  const tactus_group all = client.Select("");
  const tactus_entity one = client.Entities("Health").front();
  uint32_t count = 0;
  int64_t tick = 0;
  double number = 0;
  const char* text = nullptr;
  const std::vector<std::function<tactus_code()>> calls = {
      [&] { return tactus_create(nullptr); },
      [&] { return tactus_get_games(nullptr, &count); },
      [&] { return tactus_set_option_text(fresh, TACTUS_OPTION_WORLD, nullptr); },
      [&] { return tactus_add_server(fresh, "a:1", nullptr); },
      [&] { return tactus_connect(fresh, nullptr); },
      [&] { return tactus_connect_hosted(fresh, nullptr); },
      [&] { return tactus_open_save(fresh, nullptr, 1); },
      [&] { return tactus_open_replay(fresh, nullptr, 1); },
      [&] { return tactus_open_snapshot(fresh, nullptr, 1, nullptr, 1); },
      [&] { return tactus_get_status(client, nullptr); },
      [&] { return tactus_get_stats(client, nullptr); },
      [&] { return tactus_get_news(client, nullptr); },
      [&] { return tactus_take_outcome(client, nullptr); },
      [&] { return tactus_get_world(client, nullptr); },
      [&] { return tactus_select(client, nullptr, &count); },
      [&] { return tactus_select(client, "", nullptr); },
      [&] { return tactus_read_entities(client, all, nullptr, 1000, &count); },
      [&] { return tactus_read_floats(client, all, nullptr, nullptr, 0, &count); },
      [&] { return tactus_read_doubles(client, all, "Position.value", &number, 1, nullptr); },
      [&] { return tactus_find_entity(client, one, nullptr); },
      [&] { return tactus_get_number(client, one, "Health.max", nullptr); },
      [&] { return tactus_get_text(client, one, nullptr, &text); },
      [&] { return tactus_get_prototype_record(client, nullptr, 0, &tick, 1, &count); },
      [&] { return tactus_get_hash(client, nullptr, &tick); },
      [&] { return tactus_set_number(client, nullptr, 1); },
      [&] { return tactus_set_text(client, "SetMarker.kind", nullptr); },
      [&] { return tactus_set_defaults(client, nullptr); },
      [&] { return tactus_set_record(client, client.world().schema->input, nullptr, 4); },
      [&] { return tactus_send_command(client, TACTUS_OWN_PLAYER, nullptr, nullptr); },
      [&] { return tactus_read_shapes(client, all, nullptr, 1000, &count); },
      [&] { return tactus_get_shape(client, one, nullptr, &count); },
      [&] { return tactus_find_contacts(client, 0, 0, 1, 1, nullptr, &count); },
      [&] { return tactus_find_markers(client, nullptr, nullptr, &count); },
      [&] { return tactus_save(client, nullptr, &count); },
  };
  for (size_t i = 0; i < calls.size(); ++i)
    EXPECT_THAT(calls[i](), Fails(TACTUS_INVALID_ARGUMENT, "is null")) << i;
}

TEST_F(CApiTest, BadOptionsAndCallsOutOfOrderNameTheirCause) {
  TestClient client;
  constexpr tactus_code kBad = TACTUS_INVALID_ARGUMENT;
  EXPECT_THAT(tactus_set_option_text(client, TACTUS_OPTION_WORLD, "ar\xffna"),
              Fails(kBad, "not UTF-8, from byte 2"));
  EXPECT_THAT(tactus_set_option_text(client, TACTUS_OPTION_TOKEN, "a\r\nb"), Fails(kBad, "the token"));
  EXPECT_THAT(tactus_set_option_text(client, TACTUS_OPTION_RESUME_TOKEN, "short"),
              Fails(kBad, "16 to 64 bytes"));
  EXPECT_THAT(tactus_set_option_text(client, TACTUS_OPTION_MODE, "ghost"),
              Fails(kBad, "no option that takes text"));
  EXPECT_THAT(tactus_set_option_integer(client, TACTUS_OPTION_MODE, 4), Fails(kBad, "from 0 to 3, not 4"));
  EXPECT_THAT(tactus_set_option_number(client, TACTUS_OPTION_SMOOTHING_MS, NAN),
              Fails(kBad, "from 0 to 10000"));
  EXPECT_THAT(tactus_set_option_number(client, TACTUS_OPTION_TELEPORT_SPEED, INFINITY), Succeeds());
  EXPECT_THAT(tactus_update(client, 0), Fails(TACTUS_FAILED_PRECONDITION, "has not connected"));
  EXPECT_THAT(tactus_connect_hosted(client, "http://localhost"), Fails(kBad, "TACTUS_OPTION_WORLD"));
  EXPECT_THAT(tactus_open_save(client, "junk", 4), testing::Ne(TACTUS_OK));

  client.SetText(TACTUS_OPTION_WORLD, "w").SetText(TACTUS_OPTION_TOKEN, "secret");
  for (const char* url : {"localhost:7421", "http://", "http://a:99999", "http://me@a", "http://a/b c"})
    EXPECT_THAT(tactus_connect_hosted(client, url), Fails(kBad, "the URL")) << url;
  EXPECT_THAT(tactus_connect_hosted(client, "http://127.0.0.1.example"),
              Fails(TACTUS_FAILED_PRECONDITION, "in plain text"));
  ASSERT_THAT(tactus_connect_hosted(client, "https://game.example"), Succeeds());
  EXPECT_THAT(tactus_connect_hosted(client, "https://game.example"),
              Fails(TACTUS_FAILED_PRECONDITION, "already"));
  EXPECT_THAT(tactus_update(client, NAN), Fails(kBad, "now_ms"));
  EXPECT_THAT(tactus_send_input(client, TACTUS_OWN_PLAYER),
              Fails(TACTUS_FAILED_PRECONDITION, "no world yet"));
  EXPECT_THAT(tactus_step(client, 1), Fails(TACTUS_FAILED_PRECONDITION, "a save or a replay"));
}

TEST_F(CApiTest, ACallThatOverlapsAnotherIsRefused) {
  const TestClient client;
  OpenScene(client, ArenaScene());
  std::atomic<bool> refused = false;
  std::thread stepper([&] {
    while (!refused) {
      if (tactus_step(client, 10) == TACTUS_FAILED_PRECONDITION) refused = true;
    }
  });
  for (tactus_status status{}; !refused;) {
    if (tactus_get_status(client, &status) == TACTUS_OK) continue;
    EXPECT_STREQ(tactus_error_message(), "another call is using the client");
    refused = true;
  }
  stepper.join();
  EXPECT_THAT(tactus_step(client, 1), Succeeds());
}

}  // namespace
}  // namespace tactus::e2e
