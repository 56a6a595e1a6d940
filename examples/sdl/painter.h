/* Draws what a client shows of the arena. */
#pragma once

#include <SDL3/SDL.h>
#include <tactus.h>

/* The picture is scaled to the window. The limits are above those of examples/arena/arena.yaml. */
enum { kWidth = 960, kHeight = 600, kMaxFighters = 256, kMaxEntities = 4096, kMaxFlashes = 32 };

typedef struct Groups {
  tactus_group fighters;
  tactus_group bullets;
  tactus_group pads;
  tactus_group items;
} Groups;

/* Shows that someone was hit, and fades. */
typedef struct Flash {
  tactus_entity victim;
  double start_ms;
  int damage;
} Flash;

typedef struct Painter {
  SDL_Renderer* renderer;
  /* White, and tinted when they are drawn. */
  SDL_Texture* disc;
  SDL_Texture* glow;
  /* The place of the world that is in the middle of the window. */
  SDL_FPoint camera;
  Flash flashes[kMaxFlashes];
  unsigned flash_count;
} Painter;

bool StartPainter(Painter* painter, SDL_Renderer* renderer);
bool SelectGroups(tactus_client client, Groups* groups);

/* Where an entity is drawn. */
SDL_FPoint ScreenPlace(const Painter* painter, tactus_client client, tactus_entity entity);

void PaintFloor(const Painter* painter);
/* The floor and all that is on it, around the player's own fighter, which can be 0. Call it once for each
 * update. */
void PaintArena(Painter* painter, tactus_client client, const Groups* groups, tactus_entity own);
void PaintStatus(const Painter* painter, tactus_client client);
