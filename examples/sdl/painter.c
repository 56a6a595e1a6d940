#include "painter.h"

static const float kPixelsPerUnit = 28;
/* Half of the scene's bounds. */
static const float kReach = 20;
static const double kFlashMs = 450;

static const SDL_Color kOutside = {10, 12, 18, 255};
static const SDL_Color kFloor = {24, 29, 42, 255};
static const SDL_Color kLine = {35, 42, 60, 255};
static const SDL_Color kWall = {92, 108, 150, 255};
static const SDL_Color kText = {222, 228, 240, 255};
static const SDL_Color kBlue = {80, 190, 255, 255};
static const SDL_Color kGreen = {96, 214, 132, 255};
static const SDL_Color kRed = {244, 96, 96, 255};
static const SDL_Color kViolet = {190, 130, 250, 255};
static const SDL_Color kYellow = {255, 208, 96, 255};

/* ---- Shapes, in pixels ---- */

static SDL_Color Faded(SDL_Color color, float opacity) {
  color.a = (Uint8)(255 * opacity);
  return color;
}

static SDL_Texture* MakeSpot(SDL_Renderer* renderer, bool soft) {
  enum { kSize = 64 };
  SDL_Color pixels[kSize][kSize];
  for (int y = 0; y < kSize; ++y) {
    for (int x = 0; x < kSize; ++x) {
      const float dx = (2 * (float)x + 1) / kSize - 1;
      const float dy = (2 * (float)y + 1) / kSize - 1;
      const float inside = SDL_max(0, 1 - SDL_sqrtf(dx * dx + dy * dy));
      pixels[y][x] = Faded((SDL_Color){255, 255, 255, 255}, soft ? inside * inside : SDL_min(1, inside * 16));
    }
  }
  SDL_Texture* spot =
      SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC, kSize, kSize);
  SDL_UpdateTexture(spot, NULL, pixels, sizeof pixels[0]);
  SDL_SetTextureBlendMode(spot, soft ? SDL_BLENDMODE_ADD : SDL_BLENDMODE_BLEND);
  return spot;
}

static void Spot(SDL_Texture* spot, SDL_FPoint at, float radius, SDL_Color color) {
  SDL_SetTextureColorMod(spot, color.r, color.g, color.b);
  SDL_SetTextureAlphaMod(spot, color.a);
  SDL_RenderTexture(SDL_GetRendererFromTexture(spot), spot, NULL,
                    &(SDL_FRect){at.x - radius, at.y - radius, 2 * radius, 2 * radius});
}

static void Box(const Painter* painter, SDL_FRect box, SDL_Color color) {
  SDL_SetRenderDrawColor(painter->renderer, color.r, color.g, color.b, color.a);
  SDL_RenderFillRect(painter->renderer, &box);
}

/* `align` is how much of the text lies left of x: 0, 0.5 or 1. */
static void Text(const Painter* painter, float x, float y, float align, SDL_Color color, const char* text) {
  const float width = (float)(SDL_strlen(text) * SDL_DEBUG_TEXT_FONT_CHARACTER_SIZE);
  SDL_SetRenderDrawColor(painter->renderer, color.r, color.g, color.b, color.a);
  SDL_RenderDebugText(painter->renderer, x - align * width, y, text);
}

/* ---- Reading the world ---- */

bool SelectGroups(tactus_client client, Groups* groups) {
  return !tactus_select(client, "Position Health Intent Score", &groups->fighters) &&
         !tactus_select(client, "Position Velocity Projectile", &groups->bullets) &&
         !tactus_select(client, "Position PickupPad", &groups->pads) &&
         !tactus_select(client, "Position Pickup", &groups->items);
}

/* One field of one entity, or 0 if it lacks it. */
static float Number(tactus_client client, tactus_entity entity, const char* path) {
  double value = 0;
  return tactus_get_number(client, entity, path, &value) ? 0 : (float)value;
}

/* One field of a whole group, which is far quicker for many entities. Gives their number. */
static uint32_t Column(tactus_client client, tactus_group group, const char* path, float* numbers) {
  uint32_t count = 0;
  return tactus_read_floats(client, group, path, numbers, kMaxEntities, &count) ? 0 : count;
}

static SDL_FPoint PlaceOf(tactus_client client, tactus_entity entity) {
  return (SDL_FPoint){Number(client, entity, "Position.value.x"), Number(client, entity, "Position.value.y")};
}

/* In the world, y is up. */
static SDL_FPoint ToScreen(const Painter* painter, float x, float y) {
  return (SDL_FPoint){kWidth * 0.5f + (x - painter->camera.x) * kPixelsPerUnit,
                      kHeight * 0.5f - (y - painter->camera.y) * kPixelsPerUnit};
}

SDL_FPoint ScreenPlace(const Painter* painter, tactus_client client, tactus_entity entity) {
  const SDL_FPoint place = PlaceOf(client, entity);
  return ToScreen(painter, place.x, place.y);
}

typedef struct Fighter {
  tactus_entity entity;
  char name[32];
  SDL_Color color;
  int kills;
} Fighter;

static Fighter Describe(tactus_client client, tactus_entity entity, tactus_entity own) {
  Fighter fighter = {entity, "You", kBlue, (int)Number(client, entity, "Score.kills")};
  tactus_entity_info info;
  tactus_world world;
  if (entity == own || tactus_find_entity(client, entity, &info) || tactus_get_world(client, &world))
    return fighter;
  fighter.color = info.owner >= 0 ? kViolet : kRed;
  if (info.owner >= 0) {
    SDL_snprintf(fighter.name, sizeof fighter.name, "Player %" SDL_PRIs64, info.owner);
  } else {
    SDL_strlcpy(fighter.name, world.tables[info.table].prototype, sizeof fighter.name);
  }
  return fighter;
}

static int ByKills(const void* left, const void* right) {
  const Fighter* a = left;
  const Fighter* b = right;
  return a->kills != b->kills ? b->kills - a->kills : (a->entity > b->entity) - (a->entity < b->entity);
}

/* ---- The picture ---- */

bool StartPainter(Painter* painter, SDL_Renderer* renderer) {
  *painter =
      (Painter){.renderer = renderer, .disc = MakeSpot(renderer, false), .glow = MakeSpot(renderer, true)};
  return painter->disc != NULL && painter->glow != NULL &&
         SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_BLEND) &&
         SDL_SetRenderLogicalPresentation(renderer, kWidth, kHeight, SDL_LOGICAL_PRESENTATION_LETTERBOX);
}

void PaintFloor(const Painter* painter) {
  const SDL_FPoint corner = ToScreen(painter, -kReach, kReach);
  const float side = 2 * kReach * kPixelsPerUnit;
  SDL_SetRenderDrawColor(painter->renderer, kOutside.r, kOutside.g, kOutside.b, kOutside.a);
  SDL_RenderClear(painter->renderer);
  Box(painter, (SDL_FRect){corner.x - 3, corner.y - 3, side + 6, side + 6}, kWall);
  Box(painter, (SDL_FRect){corner.x, corner.y, side, side}, kFloor);
  for (int line = 1; line < (int)kReach; ++line) {
    const float offset = side * (float)line / kReach;
    Box(painter, (SDL_FRect){corner.x + offset, corner.y, 1, side}, kLine);
    Box(painter, (SDL_FRect){corner.x, corner.y + offset, side, 1}, kLine);
  }
}

static void PaintPickups(const Painter* painter, tactus_client client, const Groups* groups) {
  static float x[kMaxEntities], y[kMaxEntities], health[kMaxEntities];
  Column(client, groups->pads, "Position.value.x", x);
  for (uint32_t i = Column(client, groups->pads, "Position.value.y", y); i-- > 0;) {
    Spot(painter->disc, ToScreen(painter, x[i], y[i]), 26, kWall);
    Spot(painter->disc, ToScreen(painter, x[i], y[i]), 24, kLine);
  }
  Column(client, groups->items, "Position.value.x", x);
  Column(client, groups->items, "Position.value.y", y);
  for (uint32_t i = Column(client, groups->items, "Pickup.health", health); i-- > 0;) {
    const SDL_FPoint at = ToScreen(painter, x[i], y[i]);
    const SDL_Color color = health[i] > 0 ? kGreen : kYellow;
    Spot(painter->glow, at, 48, Faded(color, 0.5f));
    /* A cross, or a gun. */
    Box(painter, (SDL_FRect){at.x - 11, at.y - (health[i] > 0 ? 4 : 7), 22, 8}, color);
    Box(painter, health[i] > 0 ? (SDL_FRect){at.x - 4, at.y - 11, 8, 22} : (SDL_FRect){at.x - 9, at.y, 7, 9},
        color);
  }
}

static void PaintBullets(const Painter* painter, tactus_client client, tactus_group bullets) {
  static float x[kMaxEntities], y[kMaxEntities], speed_x[kMaxEntities], speed_y[kMaxEntities];
  Column(client, bullets, "Position.value.x", x);
  Column(client, bullets, "Position.value.y", y);
  Column(client, bullets, "Velocity.value.x", speed_x);
  for (uint32_t i = Column(client, bullets, "Velocity.value.y", speed_y); i-- > 0;) {
    const float heading = SDL_atan2f(speed_y[i], speed_x[i]);
    const SDL_FPoint at = ToScreen(painter, x[i], y[i]);
    for (int step = 0; step < 16; ++step) {
      const float behind = 3 * (float)step;
      const SDL_FPoint trail = {at.x - behind * SDL_cosf(heading), at.y + behind * SDL_sinf(heading)};
      Spot(painter->glow, trail, 7, Faded(kYellow, 1 - (float)step / 16));
    }
    Spot(painter->disc, at, 3, kText);
  }
}

static void PaintFighter(const Painter* painter, tactus_client client, const Fighter* fighter) {
  const SDL_FPoint at = ScreenPlace(painter, client, fighter->entity);
  const float radius = Number(client, fighter->entity, "Radius.value") * kPixelsPerUnit;
  const float health =
      Number(client, fighter->entity, "Health.current") / Number(client, fighter->entity, "Health.max");
  if (!(health > 0)) {
    Spot(painter->disc, at, radius, Faded(fighter->color, 0.15f));
    return;
  }
  Spot(painter->glow, at, 3 * radius, Faded(fighter->color, 0.5f));
  const float aim = Number(client, fighter->entity, "Intent.controls.aim") * SDL_PI_F / 180;
  for (int step = 0; step < 14; ++step) {
    const float out = radius - 2 + (float)step;
    Spot(painter->disc, (SDL_FPoint){at.x + out * SDL_cosf(aim), at.y - out * SDL_sinf(aim)}, 4, kText);
  }
  Spot(painter->disc, at, radius, fighter->color);
  Spot(painter->disc, at, radius * 0.55f, Faded(kOutside, 0.45f));
  Box(painter, (SDL_FRect){at.x - 20, at.y - radius - 19, 40, 4}, kOutside);
  Box(painter, (SDL_FRect){at.x - 20, at.y - radius - 19, 40 * health, 4}, health > 0.4f ? kGreen : kYellow);
  Text(painter, at.x, at.y - radius - 31, 0.5f, fighter->color, fighter->name);
}

/* It has faded at 1. */
static float AgeOf(const Flash* flash) { return (float)((tactus_now_ms() - flash->start_ms) / kFlashMs); }

/* Hits in quick succession, such as a shotgun's, add up. */
static void NoteHit(Painter* painter, tactus_entity victim, int damage) {
  for (Flash* flash = painter->flashes; flash < painter->flashes + kMaxFlashes; ++flash) {
    if (flash->victim != victim || AgeOf(flash) >= 1) continue;
    *flash = (Flash){victim, tactus_now_ms(), flash->damage + damage};
    return;
  }
  painter->flashes[painter->flash_count++ % kMaxFlashes] = (Flash){victim, tactus_now_ms(), damage};
}

/* A predicted event comes again once the server confirms it, and is new only the first time. */
static void NoteHits(Painter* painter, tactus_client client) {
  tactus_news news;
  if (tactus_get_news(client, &news)) return;
  for (uint32_t i = 0; i < news.event_count; ++i) {
    double victim = 0;
    double damage = 0;
    if (!news.events[i].is_new || SDL_strcmp(news.events[i].type, "Hit") != 0 ||
        tactus_get_event_number(client, i, "victim", &victim) ||
        tactus_get_event_number(client, i, "damage", &damage))
      continue;
    NoteHit(painter, (tactus_entity)victim, (int)damage);
  }
}

static void PaintFlashes(const Painter* painter, tactus_client client) {
  for (const Flash* flash = painter->flashes; flash < painter->flashes + kMaxFlashes; ++flash) {
    const float age = AgeOf(flash);
    if (age >= 1 || Number(client, flash->victim, "Health.max") == 0) continue;
    const SDL_FPoint at = ScreenPlace(painter, client, flash->victim);
    char text[16];
    SDL_snprintf(text, sizeof text, "-%d", flash->damage);
    Spot(painter->glow, at, 55 + 30 * age, Faded(kYellow, 1 - age));
    Text(painter, at.x + 34, at.y - 24 * age, 0, Faded(kText, 1 - age * age), text);
  }
}

static void PaintScores(const Painter* painter, const Fighter* fighters, uint32_t count) {
  const uint32_t rows = SDL_min(count, 10);
  Box(painter, (SDL_FRect){kWidth - 162, 12, 150, 34 + 16 * (float)rows}, Faded(kOutside, 0.8f));
  Text(painter, kWidth - 22, 22, 1, kText, "KILLS");
  for (uint32_t row = 0; row < rows; ++row) {
    char kills[16];
    SDL_snprintf(kills, sizeof kills, "%d", fighters[row].kills);
    Text(painter, kWidth - 152, 42 + 16 * (float)row, 0, fighters[row].color, fighters[row].name);
    Text(painter, kWidth - 22, 42 + 16 * (float)row, 1, kText, kills);
  }
}

void PaintArena(Painter* painter, tactus_client client, const Groups* groups, tactus_entity own) {
  if (own != 0) {
    /* The camera follows, and stops a little past the walls. */
    const SDL_FPoint place = PlaceOf(client, own);
    const float most_x = kReach + 2 - kWidth * 0.5f / kPixelsPerUnit;
    const float most_y = kReach + 2 - kHeight * 0.5f / kPixelsPerUnit;
    painter->camera = (SDL_FPoint){SDL_clamp(place.x, -most_x, most_x), SDL_clamp(place.y, -most_y, most_y)};
  }
  tactus_entity entities[kMaxFighters];
  Fighter fighters[kMaxFighters];
  uint32_t count = 0;
  if (tactus_read_entities(client, groups->fighters, entities, kMaxFighters, &count)) count = 0;
  for (uint32_t i = 0; i < count; ++i) fighters[i] = Describe(client, entities[i], own);
  SDL_qsort(fighters, count, sizeof fighters[0], ByKills);
  NoteHits(painter, client);

  PaintFloor(painter);
  PaintPickups(painter, client, groups);
  PaintFlashes(painter, client);
  PaintBullets(painter, client, groups->bullets);
  for (uint32_t i = 0; i < count; ++i) PaintFighter(painter, client, &fighters[i]);
  PaintScores(painter, fighters, count);
}

void PaintStatus(const Painter* painter, tactus_client client) {
  tactus_stats stats;
  tactus_status status;
  if (tactus_get_stats(client, &stats) || tactus_get_status(client, &status)) return;
  char text[120];
  if (status.state == TACTUS_STATE_CONNECTED) {
    SDL_snprintf(text, sizeof text,
                 "WASD moves, the mouse aims and fires.   %.0f ms   %" SDL_PRIs64 " rollbacks",
                 stats.round_trip_ms, stats.rollbacks);
  } else {
    SDL_snprintf(text, sizeof text, "Connecting... %s", status.message);
  }
  Box(painter, (SDL_FRect){0, kHeight - 24, kWidth, 24}, Faded(kOutside, 0.8f));
  Text(painter, 12, kHeight - 16, 0, kText, text);
}
