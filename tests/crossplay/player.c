/* Plays the arena through the C API: it walks in a circle and fires. Then it prints one line of JSON.
 *
 *   player URL WORLD PLAYER ghost|lockstep|rollback SECONDS
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tactus.h>

#ifdef _WIN32
#include <windows.h>
static void WaitForNextFrame(void) { Sleep(16); }
#else
#include <time.h>
static void WaitForNextFrame(void) { nanosleep(&(struct timespec){.tv_nsec = 16000000}, NULL); }
#endif

enum { kMaxFighters = 128 };

static void Check(tactus_code code) {
  if (code == TACTUS_OK) return;
  fprintf(stderr, "player: %s\n", tactus_error_message());
  exit(EXIT_FAILURE);
}

static int ModeNamed(const char* name) {
  if (strcmp(name, "ghost") == 0) return TACTUS_MODE_GHOST;
  if (strcmp(name, "lockstep") == 0) return TACTUS_MODE_LOCKSTEP;
  return strcmp(name, "rollback") == 0 ? TACTUS_MODE_ROLLBACK : -1;
}

/* Gives 0 until the world shows it. */
static tactus_entity FindFighter(tactus_client client, int64_t player) {
  tactus_group group = 0;
  tactus_entity fighters[kMaxFighters];
  uint32_t count = 0;
  if (tactus_select(client, "Health GhostOwner", &group) != TACTUS_OK ||
      tactus_read_entities(client, group, fighters, kMaxFighters, &count) != TACTUS_OK)
    return 0;
  for (uint32_t i = 0; i < count; ++i) {
    tactus_entity_info info;
    Check(tactus_find_entity(client, fighters[i], &info));
    if (info.owner == player) return fighters[i];
  }
  return 0;
}

static void SendControls(tactus_client client, double radians) {
  Check(tactus_set_number(client, "Controls.move.x", cos(radians)));
  Check(tactus_set_number(client, "Controls.move.y", sin(radians)));
  Check(tactus_set_number(client, "Controls.aim", fmod(radians * 100, 360)));
  Check(tactus_set_number(client, "Controls.fire", 1));
  Check(tactus_send_input(client, TACTUS_OWN_PLAYER));
}

int main(int argc, char** argv) {
  if (argc != 6) return 2;
  const int64_t player = strtoll(argv[3], NULL, 10);
  tactus_client client = 0;
  Check(tactus_create(&client));
  Check(tactus_set_option_text(client, TACTUS_OPTION_WORLD, argv[2]));
  Check(tactus_set_option_integer(client, TACTUS_OPTION_PLAYER, player));
  Check(tactus_set_option_integer(client, TACTUS_OPTION_MODE, ModeNamed(argv[4])));
  Check(tactus_connect(client, argv[1]));

  tactus_entity fighter = 0;
  for (; fighter == 0; WaitForNextFrame()) {
    Check(tactus_update(client, tactus_now_ms()));
    fighter = FindFighter(client, player);
  }
  double first_x = 0;
  Check(tactus_get_number(client, fighter, "Position.value.x", &first_x));
  int moved = 0, used_datagrams = 0;
  tactus_stats stats;
  const double start_ms = tactus_now_ms();
  for (; tactus_now_ms() - start_ms < 1000 * strtod(argv[5], NULL); WaitForNextFrame()) {
    SendControls(client, (tactus_now_ms() - start_ms) / 1000 + (double)player);
    Check(tactus_update(client, tactus_now_ms()));
    double x = 0;
    Check(tactus_get_number(client, fighter, "Position.value.x", &x));
    moved |= fabs(x - first_x) > 1;
    Check(tactus_get_stats(client, &stats));
    used_datagrams |= stats.uses_datagrams;
  }

  Check(tactus_get_stats(client, &stats));
  printf(
      "{\"tick\": %d, \"hash_checks\": %d, \"desyncs\": %d, \"rollbacks\": %d, \"round_trip_ms\": %.1f, "
      "\"moved\": %s, \"used_datagrams\": %s}\n",
      (int)stats.server_tick, (int)stats.hash_checks, (int)stats.desyncs, (int)stats.rollbacks,
      stats.round_trip_ms, moved ? "true" : "false", used_datagrams ? "true" : "false");
  /* A busy machine can take longer to confirm this than the library waits. */
  tactus_leave(client);
  Check(tactus_destroy(client));
  return 0;
}
