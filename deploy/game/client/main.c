/* Watches a world in lockstep for 30 ticks, and prints each entity's age. Replace it with your client. */
#include <stdio.h>
#include <stdlib.h>

#include "tactus.h"

#ifdef _WIN32
#include <windows.h>
static void wait_a_frame(void) { Sleep(10); }
#else
#include <unistd.h>
static void wait_a_frame(void) { usleep(10000); }
#endif

static void check(tactus_code code) {
  if (code == TACTUS_OK) return;
  fprintf(stderr, "%s\n", tactus_error_message());
  exit(1);
}

/* Runs one frame, and gives the tick that shows, or -1 before the first state has come. */
static double run_frame(tactus_client client) {
  tactus_status status;
  tactus_world world;
  wait_a_frame();
  check(tactus_update(client, tactus_now_ms()));
  check(tactus_get_status(client, &status));
  if (status.state == TACTUS_STATE_CONNECTING) return -1;
  check(tactus_get_world(client, &world));
  return world.tick;
}

static void print_ages(tactus_client client) {
  enum { kMostEntities = 1024 };
  float ages[kMostEntities];
  uint32_t count;
  tactus_group aging;
  check(tactus_select(client, "Age", &aging));
  check(tactus_read_floats(client, aging, "Age.ticks", ages, kMostEntities, &count));
  for (uint32_t i = 0; i < count; ++i) printf("Age %.0f\n", ages[i]);
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: client URL WORLD, such as: client http://127.0.0.1:7421 start\n");
    return 2;
  }
  tactus_client client;
  check(tactus_create(&client));
  check(tactus_set_option_text(client, TACTUS_OPTION_WORLD, argv[2]));
  check(tactus_set_option_integer(client, TACTUS_OPTION_MODE, TACTUS_MODE_LOCKSTEP));
  check(tactus_connect(client, argv[1]));

  double first = -1;
  while (first < 0) first = run_frame(client);
  while (run_frame(client) < first + 30) continue;
  print_ages(client);

  check(tactus_leave(client));
  check(tactus_destroy(client));
  return 0;
}
