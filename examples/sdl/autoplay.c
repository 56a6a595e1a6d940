/* Plays the example through its keyboard and mouse events, and prints what happened as JSON.
 *
 *   autoplay SECONDS PICTURE ARGUMENT...
 *
 * The arguments are the example's own. PICTURE gets a PNG of the busiest frame.
 */
#include <stdio.h>

#include "app.h"

typedef struct Tally {
  /* How far the fighter went, in units, with no jump to a spawn point. */
  double walked;
  int shots;
  int best_liveliness;
  SDL_Surface* picture;
} Tally;

static double Number(const App* app, tactus_entity entity, const char* path) {
  double value = 0;
  return tactus_get_number(app->client, entity, path, &value) ? 0 : value;
}

static void Press(App* app, SDL_Scancode key, bool down) {
  AppEvent(app,
           &(SDL_Event){
               .key = {.type = down ? SDL_EVENT_KEY_DOWN : SDL_EVENT_KEY_UP, .scancode = key, .down = down}});
}

static float Distance(SDL_FPoint a, SDL_FPoint b) {
  return SDL_sqrtf((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

static uint32_t Count(const App* app, tactus_group group) {
  uint32_t count = 0;
  tactus_read_entities(app->client, group, NULL, 0, &count);
  return count;
}

/* Walks to the middle and round it, and fires at the nearest. Gives how many of the living are in the window.
 */
static int Fight(App* app) {
  const SDL_FPoint own = ScreenPlace(&app->painter, app->client, app->fighter);
  SDL_FPoint nearest = {1e6f, 0};
  tactus_entity fighters[kMaxFighters];
  uint32_t count = 0;
  int in_view = 0;
  if (tactus_read_entities(app->client, app->groups.fighters, fighters, kMaxFighters, &count)) count = 0;
  for (uint32_t i = 0; i < count; ++i) {
    if (fighters[i] == app->fighter || Number(app, fighters[i], "Health.current") == 0) continue;
    const SDL_FPoint at = ScreenPlace(&app->painter, app->client, fighters[i]);
    if (Distance(at, own) < Distance(nearest, own)) nearest = at;
    in_view += SDL_PointInRectFloat(&at, &(SDL_FRect){40, 60, kWidth - 220, kHeight - 110});
  }
  AppEvent(app, &(SDL_Event){.motion = {.type = SDL_EVENT_MOUSE_MOTION, .x = nearest.x, .y = nearest.y}});
  AppEvent(
      app,
      &(SDL_Event){.button = {.type = SDL_EVENT_MOUSE_BUTTON_DOWN, .button = SDL_BUTTON_LEFT, .down = true}});
  const double turn = tactus_now_ms() / 1500;
  const double right = 7 * SDL_cos(turn) - Number(app, app->fighter, "Position.value.x");
  const double up = 7 * SDL_sin(turn) - Number(app, app->fighter, "Position.value.y");
  Press(app, SDL_SCANCODE_D, right > 1);
  Press(app, SDL_SCANCODE_A, right < -1);
  Press(app, SDL_SCANCODE_W, up > 1);
  Press(app, SDL_SCANCODE_S, up < -1);
  return in_view;
}

static void CountShots(const App* app, Tally* tally) {
  tactus_news news;
  if (tactus_get_news(app->client, &news)) return;
  for (uint32_t i = 0; i < news.event_count; ++i) {
    double shooter = 0;
    tally->shots += news.events[i].status == TACTUS_EVENT_CONFIRMED &&
                    SDL_strcmp(news.events[i].type, "Shot") == 0 &&
                    !tactus_get_event_number(app->client, i, "shooter", &shooter) &&
                    (tactus_entity)shooter == app->fighter;
  }
}

static void KeepIfLivelier(const App* app, int in_view, Tally* tally) {
  int liveliness = 1 + 8 * in_view + (int)Count(app, app->groups.bullets);
  for (int i = 0; i < kMaxFlashes; ++i)
    liveliness += 2 * (tactus_now_ms() - app->painter.flashes[i].start_ms < 200);
  if (liveliness <= tally->best_liveliness || Number(app, app->fighter, "Health.current") == 0) return;
  tally->best_liveliness = liveliness;
  SDL_DestroySurface(tally->picture);
  tally->picture = SDL_RenderReadPixels(app->painter.renderer, NULL);
}

/* The fighter's colour is the only one with much blue and little red. */
static bool ShowsFighter(SDL_Surface* picture) {
  for (int at = 0; picture != NULL && at < picture->w * picture->h; ++at) {
    Uint8 red = 0;
    Uint8 blue = 0;
    SDL_ReadSurfacePixel(picture, at % picture->w, at / picture->w, &red, NULL, &blue, NULL);
    if (blue > 240 && red < 100) return true;
  }
  return false;
}

int main(int argc, char** argv) {
  static App app;
  if (argc < 4 || AppInit(&app, argc - 2, argv + 2) != SDL_APP_CONTINUE) return 1;
  Tally tally = {0};
  SDL_FPoint last = {0};
  for (double end_ms = 0; end_ms == 0 || tactus_now_ms() < end_ms; SDL_Delay(16)) {
    if (AppIterate(&app) != SDL_APP_CONTINUE) return 1;
    if (app.fighter == 0) continue;
    if (end_ms == 0) end_ms = tactus_now_ms() + 1000 * SDL_atof(argv[1]);
    const SDL_FPoint place = {(float)Number(&app, app.fighter, "Position.value.x"),
                              (float)Number(&app, app.fighter, "Position.value.y")};
    if (Distance(place, last) < 2) tally.walked += Distance(place, last);
    last = place;
    CountShots(&app, &tally);
    KeepIfLivelier(&app, Fight(&app), &tally);
  }
  tactus_stats stats;
  if (tactus_get_stats(app.client, &stats) || !SDL_SavePNG(tally.picture, argv[2])) return 1;
  printf("{\"walked\": %.1f, \"shots\": %d, \"shows_fighter\": %d, \"hash_checks\": %d, \"desyncs\": %d}\n",
         tally.walked, tally.shots, ShowsFighter(tally.picture), (int)stats.hash_checks, (int)stats.desyncs);
  SDL_DestroySurface(tally.picture);
  AppQuit(&app);
  return 0;
}
