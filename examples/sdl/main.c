#define SDL_MAIN_USE_CALLBACKS
#include <SDL3/SDL_main.h>

#include "app.h"

SDL_AppResult SDL_AppInit(void** state, int argc, char** argv) {
  static App app;
  *state = &app;
  return AppInit(&app, argc, argv);
}

SDL_AppResult SDL_AppEvent(void* state, SDL_Event* event) { return AppEvent(state, event); }

SDL_AppResult SDL_AppIterate(void* state) { return AppIterate(state); }

void SDL_AppQuit(void* state, SDL_AppResult result) {
  (void)result;
  AppQuit(state);
}
