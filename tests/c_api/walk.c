#include <stdio.h>

#include "tactus.h"

/* Walks a fighter to the middle of the arena, and says where it is. */
static int walk(tactus_client client) {
  tactus_group fighters = 0;
  while (tactus_update(client, tactus_now_ms()) == TACTUS_OK) { /* A game waits for its next frame here. */
    tactus_entity ids[128];
    float positions[128][3];
    uint32_t count = 0, numbers = 0;
    if (!fighters && tactus_select(client, "Avatar", &fighters) != TACTUS_OK)
      continue; /* Still connecting. */
    if (tactus_read_entities(client, fighters, ids, 128, &count) != TACTUS_OK) break;
    if (tactus_read_floats(client, fighters, "Position.value", positions[0], 128 * 3, &numbers) != TACTUS_OK)
      break;

    for (uint32_t i = 0; i < count; ++i) {
      const float x = positions[i][0], y = positions[i][1];
      double player = 0;
      tactus_get_number(client, ids[i], "Avatar.player", &player);
      if (player != 1) continue;
      if (x * x + y * y < 400) {
        printf("Player 1 is at %.1f, %.1f\n", x, y);
        return tactus_leave(client);
      }
      tactus_set_number(client, "Controls.move.x", -x);
      tactus_set_number(client, "Controls.move.y", -y);
      tactus_send_input(client, TACTUS_OWN_PLAYER);
    }
  }
  fprintf(stderr, "%s\n", tactus_error_message());
  return 1;
}

int main(int argc, char** argv) {
  tactus_client client = 0;
  tactus_create(&client);
  tactus_set_option_text(client, TACTUS_OPTION_WORLD, "arena");
  tactus_set_option_integer(client, TACTUS_OPTION_PLAYER, 1);
  tactus_set_option_integer(client, TACTUS_OPTION_MODE, TACTUS_MODE_ROLLBACK);
  if (tactus_connect(client, argc > 1 ? argv[1] : "http://127.0.0.1:7421") != TACTUS_OK) {
    fprintf(stderr, "%s\n", tactus_error_message());
    return 1;
  }
  const int result = walk(client);
  tactus_destroy(client);
  return result;
}
