#include "app.h"

static const char kUsage[] =
    "usage: arena_sdl URL WORLD PLAYER [ghost|lockstep|rollback]\n"
    "       arena_sdl SAVE_FILE";

static SDL_AppResult Fail(const char* cause) {
  SDL_LogError(SDL_LOG_CATEGORY_APPLICATION, "%s", cause);
  return SDL_APP_FAILURE;
}

/* Gives -1 for an unknown name. */
static int ModeNamed(const char* name) {
  if (SDL_strcmp(name, "ghost") == 0) return TACTUS_MODE_GHOST;
  if (SDL_strcmp(name, "lockstep") == 0) return TACTUS_MODE_LOCKSTEP;
  if (SDL_strcmp(name, "rollback") == 0) return TACTUS_MODE_ROLLBACK;
  return -1;
}

static SDL_AppResult Connect(tactus_client client, int argc, char** argv) {
  char* rest = NULL;
  const int64_t player = SDL_strtoll(argv[3], &rest, 10);
  const int mode = argc > 4 ? ModeNamed(argv[4]) : TACTUS_MODE_ROLLBACK;
  if (rest == argv[3] || *rest != '\0' || mode < 0) return Fail(kUsage);
  const char* token = SDL_getenv("TACTUS_TOKEN");
  if (tactus_set_option_text(client, TACTUS_OPTION_WORLD, argv[2]) ||
      tactus_set_option_integer(client, TACTUS_OPTION_PLAYER, player) ||
      tactus_set_option_integer(client, TACTUS_OPTION_MODE, mode) ||
      (token != NULL && tactus_set_option_text(client, TACTUS_OPTION_TOKEN, token)) ||
      tactus_connect(client, argv[1]))
    return Fail(tactus_error_message());
  return SDL_APP_CONTINUE;
}

static SDL_AppResult OpenSave(tactus_client client, const char* path) {
  size_t size = 0;
  void* bytes = SDL_LoadFile(path, &size);
  if (bytes == NULL) return Fail(SDL_GetError());
  const bool failed = tactus_set_option_integer(client, TACTUS_OPTION_PLAYER, 0) ||
                      tactus_open_save(client, bytes, (uint32_t)size);
  SDL_free(bytes);
  return failed ? Fail(tactus_error_message()) : SDL_APP_CONTINUE;
}

SDL_AppResult AppInit(App* app, int argc, char** argv) {
  if (argc != 2 && argc != 4 && argc != 5) return Fail(kUsage);
  if (tactus_create(&app->client)) return Fail(tactus_error_message());
  const SDL_AppResult started = argc == 2 ? OpenSave(app->client, argv[1]) : Connect(app->client, argc, argv);
  if (started != SDL_APP_CONTINUE) return started;

  SDL_Renderer* renderer = NULL;
  if (!SDL_Init(SDL_INIT_VIDEO) ||
      !SDL_CreateWindowAndRenderer("Arena", kWidth, kHeight, SDL_WINDOW_RESIZABLE, &app->window, &renderer) ||
      !StartPainter(&app->painter, renderer))
    return Fail(SDL_GetError());
  SDL_SetRenderVSync(renderer, 1);
  return SDL_APP_CONTINUE;
}

SDL_AppResult AppEvent(App* app, const SDL_Event* event) {
  switch (event->type) {
    case SDL_EVENT_QUIT:
      return SDL_APP_SUCCESS;
    case SDL_EVENT_KEY_DOWN:
    case SDL_EVENT_KEY_UP:
      if (event->key.scancode == SDL_SCANCODE_ESCAPE) return SDL_APP_SUCCESS;
      app->keys[event->key.scancode] = event->key.down;
      break;
    case SDL_EVENT_MOUSE_BUTTON_DOWN:
    case SDL_EVENT_MOUSE_BUTTON_UP:
      if (event->button.button == SDL_BUTTON_LEFT) app->button = event->button.down;
      break;
    case SDL_EVENT_MOUSE_MOTION:
      SDL_RenderCoordinatesFromWindow(app->painter.renderer, event->motion.x, event->motion.y, &app->mouse.x,
                                      &app->mouse.y);
      break;
    default:
      break;
  }
  return SDL_APP_CONTINUE;
}

static tactus_code SendControls(const App* app) {
  const bool* keys = app->keys;
  const int right =
      (keys[SDL_SCANCODE_D] || keys[SDL_SCANCODE_RIGHT]) - (keys[SDL_SCANCODE_A] || keys[SDL_SCANCODE_LEFT]);
  const int up =
      (keys[SDL_SCANCODE_W] || keys[SDL_SCANCODE_UP]) - (keys[SDL_SCANCODE_S] || keys[SDL_SCANCODE_DOWN]);
  const SDL_FPoint from = ScreenPlace(&app->painter, app->client, app->fighter);
  const double degrees = SDL_atan2(from.y - app->mouse.y, app->mouse.x - from.x) * 180 / SDL_PI_D;
  tactus_set_number(app->client, "Controls.move.x", right);
  tactus_set_number(app->client, "Controls.move.y", up);
  tactus_set_number(app->client, "Controls.aim", degrees);
  tactus_set_number(app->client, "Controls.fire", app->button || keys[SDL_SCANCODE_SPACE]);
  return tactus_send_input(app->client, TACTUS_OWN_PLAYER);
}

static tactus_entity FindFighter(const App* app, int64_t player) {
  tactus_entity fighters[kMaxFighters];
  uint32_t count = 0;
  if (player < 0 || tactus_read_entities(app->client, app->groups.fighters, fighters, kMaxFighters, &count))
    return 0;
  for (uint32_t i = 0; i < count; ++i) {
    tactus_entity_info info;
    if (!tactus_find_entity(app->client, fighters[i], &info) && info.owner == player) return fighters[i];
  }
  return 0;
}

SDL_AppResult AppIterate(App* app) {
  tactus_status status;
  tactus_world world;
  if ((app->fighter != 0 && SendControls(app)) || tactus_update(app->client, tactus_now_ms()) ||
      tactus_get_status(app->client, &status))
    return Fail(tactus_error_message());

  /* There is no world until the first state shows. */
  if (tactus_get_world(app->client, &world) == TACTUS_OK) {
    if (!app->has_groups && !SelectGroups(app->client, &app->groups)) return Fail(tactus_error_message());
    app->has_groups = true;
    app->fighter = FindFighter(app, status.player);
    PaintArena(&app->painter, app->client, &app->groups, app->fighter);
  } else {
    PaintFloor(&app->painter);
  }
  PaintStatus(&app->painter, app->client);
  SDL_RenderPresent(app->painter.renderer);
  return SDL_APP_CONTINUE;
}

void AppQuit(App* app) {
  if (app->client != 0) {
    tactus_leave(app->client);
    tactus_destroy(app->client);
  }
  SDL_DestroyRenderer(app->painter.renderer);
  SDL_DestroyWindow(app->window);
}
