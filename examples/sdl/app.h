/* The arena in a window: what the program keeps, and the four functions that SDL calls. */
#pragma once

#include <SDL3/SDL.h>
#include <tactus.h>

#include "painter.h"

typedef struct App {
  SDL_Window* window;
  Painter painter;
  tactus_client client;
  /* The entities that have these components. They are selected once the first state has come. */
  Groups groups;
  bool has_groups;
  /* The player's own fighter, or 0. */
  tactus_entity fighter;

  bool keys[SDL_SCANCODE_COUNT];
  bool button;
  SDL_FPoint mouse;
} App;

SDL_AppResult AppInit(App* app, int argc, char** argv);
SDL_AppResult AppEvent(App* app, const SDL_Event* event);
SDL_AppResult AppIterate(App* app);
void AppQuit(App* app);
