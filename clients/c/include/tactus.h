/* The C API of a Tactus client, with one game's rules linked in. docs/c-client.md is its manual.
 *
 * Errors. A function gives TACTUS_OK or a code, and tactus_error_message() then names the cause. A null
 * pointer, a destroyed handle and text that is not UTF-8 are errors like any other.
 *
 * Threads. Any thread can use a client, but only one at a time: a call that overlaps another on the same
 * client fails. The library never calls back into the program.
 *
 * Memory. The library copies what it is given. What it gives belongs to the client, and lasts until the next
 * tactus_update, tactus_step or tactus_seek, unless a function says otherwise.
 *
 * Time. `now_ms` is in milliseconds on any steady clock, such as tactus_now_ms(). Use one clock for a client.
 */
#ifndef TACTUS_H_
#define TACTUS_H_

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C. */

#include <stdint.h>

#if defined(_WIN32) && defined(TACTUS_EXPORTS)
#define TACTUS_API __declspec(dllexport)
#elif defined(__GNUC__) && defined(TACTUS_EXPORTS)
#define TACTUS_API __attribute__((visibility("default")))
#else
#define TACTUS_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Enumerations and booleans cross the API as int32_t, which has the same size for every compiler. */
typedef int32_t tactus_bool;

/* The numbers are gRPC's. */
typedef int32_t tactus_code;
enum {
  TACTUS_OK = 0,
  TACTUS_CANCELLED = 1,
  TACTUS_UNKNOWN = 2,
  TACTUS_INVALID_ARGUMENT = 3,
  TACTUS_DEADLINE_EXCEEDED = 4,
  TACTUS_NOT_FOUND = 5,
  TACTUS_ALREADY_EXISTS = 6,
  TACTUS_PERMISSION_DENIED = 7,
  TACTUS_RESOURCE_EXHAUSTED = 8,
  TACTUS_FAILED_PRECONDITION = 9,
  TACTUS_ABORTED = 10,
  TACTUS_OUT_OF_RANGE = 11,
  TACTUS_UNIMPLEMENTED = 12,
  TACTUS_INTERNAL = 13,
  TACTUS_UNAVAILABLE = 14,
  TACTUS_DATA_LOSS = 15,
  TACTUS_UNAUTHENTICATED = 16
};

/* Why the last call on this thread failed. It lasts until another fails, and is never null. */
TACTUS_API const char* tactus_error_message(void);
TACTUS_API double tactus_now_ms(void);

/* ---- The schema ----
 *
 * A record is a component, an input, a command, an event or the like. Its value is a run of 64-bit lanes:
 *
 *   bool, integer, enum   1 lane: the number
 *   fixed                 1 lane: 65,536ths
 *   vec2, vec3            2 or 3 lanes of fixed
 *   angle                 1 lane: 2^32 to a turn
 *   duration              1 lane: 705,600,000 to a second
 *   entity                1 lane: its id
 *   prototype             1 lane: tactus_prototype.hash
 *   text                  size / 8 lanes, rounded up: little-endian UTF-8, then zeros
 *   optional              1 lane that is 0 or 1, then the element's lanes
 *   list                  1 lane for the length, then `size` times the element's lanes
 *   record                its fields' lanes, each from its first_lane
 *
 * Most programs need no lanes, and name a field by its path: "Health.current", "Position.value.x" or
 * "Inventory.slots.2.count". Numbers are then in world units, degrees and seconds.
 */

enum {
  TACTUS_KIND_BOOL = 0,
  TACTUS_KIND_SIGNED = 1,
  TACTUS_KIND_UNSIGNED = 2,
  TACTUS_KIND_ENUM = 3,
  TACTUS_KIND_FIXED = 4,
  TACTUS_KIND_VEC2 = 5,
  TACTUS_KIND_VEC3 = 6,
  TACTUS_KIND_ANGLE = 7,
  TACTUS_KIND_DURATION = 8,
  TACTUS_KIND_ENTITY = 9,
  TACTUS_KIND_PROTOTYPE = 10,
  TACTUS_KIND_TEXT = 11,
  TACTUS_KIND_OPTIONAL = 12,
  TACTUS_KIND_LIST = 13,
  TACTUS_KIND_RECORD = 14
};

enum {
  TACTUS_ROLE_PART = 0,
  TACTUS_ROLE_COMPONENT = 1,
  TACTUS_ROLE_BUFFER = 2, /* A component with any number of items. */
  TACTUS_ROLE_SINGLETON = 3,
  TACTUS_ROLE_INPUT = 4,
  TACTUS_ROLE_PROTOTYPE = 5,
  TACTUS_ROLE_COMMAND = 6,
  TACTUS_ROLE_EVENT = 7
};

typedef struct tactus_type tactus_type;

typedef struct tactus_field {
  const char* name;
  const tactus_type* type;
  uint32_t first_lane;
  /* The game has marked it as one that must be given. */
  tactus_bool required;
} tactus_field;

struct tactus_type {
  int32_t kind;
  uint32_t lane_count;
  /* An integer's bits, a text's bytes or a list's most items. */
  uint32_t size;
  /* A record's name, or the kind of prototype that a field refers to. Otherwise "". */
  const char* name;
  /* What an optional or a list holds. */
  const tactus_type* element;
  /* A record's fields, as the game declares them. */
  const tactus_field* fields;
  uint32_t field_count;
  /* An enum's names, by value. */
  const char* const* enum_names;
  uint32_t enum_count;
};

typedef struct tactus_record {
  /* What scenes and paths call it. A built-in also answers to its full name, such as "tactus.Position". */
  const char* name;
  const char* full_name;
  const tactus_type* type;
  const int64_t* defaults;
  int32_t role;
  tactus_bool enableable;
} tactus_record;

/* It lasts as long as the library. Elsewhere in this API a `record` is an index into `records`. */
typedef struct tactus_schema {
  /* Equal for two schemas exactly when they have the same records, with the same fields and defaults.
   * Server-only components, singletons and kinds of prototype do not count, since a build can lack them. */
  uint64_t fingerprint;
  const char* game;
  uint32_t version;
  /* In order of name. */
  const tactus_record* records;
  uint32_t record_count;
  /* The record of the game's input, or -1 if it takes none. */
  int32_t input;
} tactus_schema;

/* The schemas of the library's games. The first is its own, and any others are its guests. */
TACTUS_API tactus_code tactus_get_games(const tactus_schema** games, uint32_t* count);

/* ---- Making a client ---- */

/* An opaque handle. 0 is never one, and a destroyed one is not given out again. */
typedef uint32_t tactus_client;

TACTUS_API tactus_code tactus_create(tactus_client* client);
/* Frees it. A client that has not left first, by tactus_leave, has its seat held. */
TACTUS_API tactus_code tactus_destroy(tactus_client client);

enum { TACTUS_MODE_GHOST = 0, TACTUS_MODE_LOCKSTEP = 1, TACTUS_MODE_ROLLBACK = 2, TACTUS_MODE_RELAY = 3 };

/* Set them before the client starts. Only the token can change afterwards. */
enum {
  /* Text. */
  TACTUS_OPTION_WORLD = 0,
  TACTUS_OPTION_TOKEN = 1,
  /* 16 to 64 bytes. The default is made at random: keep tactus_status.resume_token, to get the seat back
   * after the program restarts. */
  TACTUS_OPTION_RESUME_TOKEN = 2,
  /* PEM text of those who may sign the server's certificate, in place of the system's list. */
  TACTUS_OPTION_TLS_AUTHORITIES = 3,
  /* Which of the library's games the world is of. By default the client tries each in turn. */
  TACTUS_OPTION_GAME = 4,

  /* Whole numbers. */
  TACTUS_OPTION_MODE = 100,
  /* The seat to take. The default, -1, is a spectator, or the seat of a player's token. */
  TACTUS_OPTION_PLAYER = 101,
  TACTUS_OPTION_TEAM = 102,
  TACTUS_OPTION_TIMEOUT_MS = 103,             /* For the first state: 30,000. */
  TACTUS_OPTION_RECONNECT_MS = 104,           /* How long it tries to resume: 300,000. 0 for never. */
  TACTUS_OPTION_ALLOW_PLAIN_TEXT_TOKEN = 105, /* 0: without TLS, a token goes only to this machine. */
  TACTUS_OPTION_MAX_SNAPSHOT_BYTES = 106,     /* 0, for no budget. */
  TACTUS_OPTION_MAX_ROLLBACK = 107,           /* In ticks. 0, for half a second's and at least 16. */
  TACTUS_OPTION_INPUT_DELAY = 108,            /* The least, in ticks: 0. */
  TACTUS_OPTION_PREDICT = 109,                /* 1. With 0, a ghost client interpolates every ghost. */
  TACTUS_OPTION_PACED = 110,                  /* 1. With 0, a relay client gets ticks as they come. */
  TACTUS_OPTION_HIDDEN_APPEARANCES = 111,     /* 0. With 1, a ghost client reports singletons and seats. */
  TACTUS_OPTION_DATAGRAMS = 112,              /* 1. With 0, tactus_connect plays on the stream alone. */

  /* Numbers. */
  TACTUS_OPTION_MAX_EXTRAPOLATION_MS = 200, /* 100. */
  TACTUS_OPTION_MAX_PREDICTION_MS = 201,    /* 1,000. */
  TACTUS_OPTION_SMOOTHING_MS = 202,         /* 150. */
  TACTUS_OPTION_SNAP_DISTANCE = 203,        /* 4: a larger correction is not smoothed. */
  TACTUS_OPTION_TELEPORT_SPEED = 204,       /* 100 units a second. INFINITY for none. */
  TACTUS_OPTION_TELEPORT_DISTANCE = 205,    /* INFINITY. */
  TACTUS_OPTION_MAX_INPUT_DELAY_MS = 206    /* 50, up to 1,000: how far latency can raise the input delay. */
};

TACTUS_API tactus_code tactus_set_option_text(tactus_client client, int32_t option, const char* value);
TACTUS_API tactus_code tactus_set_option_integer(tactus_client client, int32_t option, int64_t value);
TACTUS_API tactus_code tactus_set_option_number(tactus_client client, int32_t option, double value);

/* A server that lacks a world names the one that has it, by its gRPC address, HOST:PORT. The client follows,
 * with its token, only to an address whose URL it has been given here. */
TACTUS_API tactus_code tactus_add_server(tactus_client client, const char* address, const char* url);

/* ---- Starting. Call one of these, once. None waits for the network. ---- */

/* Joins over the library's own WebSocket. `url` is the server's web port, such as "https://game.example" or
 * "http://127.0.0.1:7421". Play then goes by UDP whenever the server offers that and it gets through. */
TACTUS_API tactus_code tactus_connect(tactus_client client, const char* url);
/* Joins over the program's socket, which it drives with the tactus_socket functions. */
TACTUS_API tactus_code tactus_connect_hosted(tactus_client client, const char* url);
/* Runs a world with no server, from the bytes of a save file. */
TACTUS_API tactus_code tactus_open_save(tactus_client client, const void* bytes, uint32_t size);
/* Plays the bytes of a replay file. */
TACTUS_API tactus_code tactus_open_replay(tactus_client client, const void* bytes, uint32_t size);
/* Shows a world that stands still, from the answer of GetPastSnapshot. It has no news. */
TACTUS_API tactus_code tactus_open_snapshot(tactus_client client, const void* schema, uint32_t schema_size,
                                            const void* packed, uint32_t packed_size);

/* ---- Each frame ---- */

/* Takes what has come, moves the world on and sends what is due. It never blocks, and mends a broken stream
 * by itself. An error says why the client has ended, and comes from every later call; the world stays
 * readable. */
TACTUS_API tactus_code tactus_update(tactus_client client, double now_ms);
/* Keeps the library's own socket alive and leaves the world as it is. Call it during a long load. */
TACTUS_API tactus_code tactus_keep_alive(tactus_client client, double now_ms);
/* Sends what waits, and gives up a seat on a server. With the library's own socket, it waits up to a second
 * for that. */
TACTUS_API tactus_code tactus_leave(tactus_client client);

enum {
  TACTUS_STATE_NEW = 0,
  TACTUS_STATE_CONNECTING = 1,
  TACTUS_STATE_CONNECTED = 2, /* The first state has come, or a file is open. */
  TACTUS_STATE_RECONNECTING = 3,
  TACTUS_STATE_ENDED = 4
};

/* Its text lasts until the next call on the client. */
typedef struct tactus_status {
  /* Its seat, or -1. */
  int64_t player;
  /* The world's. It rises when history is rewritten, as by a restore. */
  int64_t epoch;
  int32_t state;
  int32_t tick_rate;
  /* The server refused the token, and the client waits for another TACTUS_OPTION_TOKEN. */
  tactus_bool wants_token;
  /* Why it is reconnecting, or has ended. */
  tactus_code code;
  const char* message;
  const char* resume_token;
} tactus_status;

TACTUS_API tactus_code tactus_get_status(tactus_client client, tactus_status* status);

typedef struct tactus_stats {
  double round_trip_ms;
  double jitter_ms;
  double interpolation_delay_ms;
  /* Of the stream's messages, without its framing, and of whole datagrams. */
  int64_t bytes_received;
  int64_t bytes_sent;
  int64_t reconnects;
  /* The newest tick that the server has sent. */
  int64_t server_tick;
  /* The tick that an input which is sent now is for. */
  int64_t input_tick;
  int64_t missed_events;
  int64_t resimulated_ticks;
  /* Of a ghost client. */
  int64_t snapshots;
  int64_t applied_input_tick;
  int64_t corrections;
  /* Of the other modes. */
  int64_t confirmed_tick;
  int64_t input_delay;
  int64_t rollbacks;
  int64_t stalls;
  int64_t substituted_inputs;
  int64_t hash_checks;
  int64_t desyncs;
  /* Of the library's own socket. The share of its last few hundred datagrams that were lost, from 0 to 1. */
  double datagram_loss;
  /* How often datagrams stopped getting through, so that play went back to the stream. */
  int64_t fallbacks;
  /* Its messages go by datagram at present, and not on the stream. */
  tactus_bool uses_datagrams;
} tactus_stats;

TACTUS_API tactus_code tactus_get_stats(tactus_client client, tactus_stats* stats);

/* The bytes of the server's PlayLimits message. They last until the next call on the client. */
TACTUS_API tactus_code tactus_get_limits(tactus_client client, const uint8_t** bytes, uint32_t* size);

/* ---- What an update brought ---- */

/* An id is below 2^53, and 0 is never one. */
typedef uint64_t tactus_entity;

enum {
  TACTUS_EVENT_CONFIRMED = 0, /* It has happened. */
  TACTUS_EVENT_PREDICTED = 1, /* It is expected, and will come once more, as confirmed or as cancelled. */
  TACTUS_EVENT_CANCELLED = 2
};

typedef struct tactus_event {
  /* The same each time that it comes. */
  uint64_t id;
  int64_t tick;
  /* Whom it is for, or -1 for everyone. */
  int64_t player;
  int32_t status;
  /* The program has not heard of it before. Play a sound only then. */
  tactus_bool is_new;
  /* -1 if this build lacks its type. */
  int32_t record;
  uint32_t lane_count;
  const int64_t* lanes;
  const char* type;
} tactus_event;

enum {
  TACTUS_SPAWNED = 0,
  TACTUS_CAME_INTO_VIEW = 1,
  TACTUS_DESTROYED = 2,
  TACTUS_LEFT_VIEW = 3,
  TACTUS_RESET = 4,        /* The world was replaced. What the new one has comes into view. */
  TACTUS_MISPREDICTED = 5, /* A ghost client spawned it ahead of the server, which did not. */
  TACTUS_RENAMED_TO = 6,   /* It leaves under this id, and goes on under `other`. */
  TACTUS_RENAMED_FROM = 7  /* It enters under this id, and was `other`. */
};

typedef struct tactus_appearance {
  tactus_entity entity;
  tactus_entity other;
  int32_t reason;
  /* It entered the world, and did not leave it. */
  tactus_bool entered;
} tactus_appearance;

typedef struct tactus_news {
  const tactus_event* events;
  uint32_t event_count;
  /* Apply them in order: an entity can leave and enter again. */
  const tactus_appearance* appearances;
  uint32_t appearance_count;
  /* One line for each, which says where the client's world parted from the server's. It is repaired by
   * itself. */
  const char* const* desyncs;
  uint32_t desync_count;
} tactus_news;

TACTUS_API tactus_code tactus_get_news(tactus_client client, tactus_news* news);

/* A field of news.events[index], by a path that leaves the event's own name out, such as "damage". */
TACTUS_API tactus_code tactus_get_event_number(tactus_client client, uint32_t index, const char* path,
                                               double* value);
/* The same for a text, an enum's name or a prototype's id. It lasts until the next call on the client. */
TACTUS_API tactus_code tactus_get_event_text(tactus_client client, uint32_t index, const char* path,
                                             const char** text);

/* What became of a command. */
typedef struct tactus_outcome {
  /* 0 if no outcome waits. */
  uint64_t sequence;
  tactus_code code;
  /* It lasts until the next call on the client. */
  const char* message;
} tactus_outcome;

/* Takes the oldest outcome that waits. The newest 4,096 do. A command that is still open when the client ends
 * gets none, and may or may not have been applied. */
TACTUS_API tactus_code tactus_take_outcome(tactus_client client, tactus_outcome* outcome);

/* ---- Reading the world ----
 *
 * Values are as they should be drawn: fields that the game marks as interpolated are blended between ticks,
 * and corrections to positions are smoothed. Each function fails before the first state shows.
 */

typedef struct tactus_prototype {
  uint64_t hash;
  const char* id;
  /* The kind of a game's own prototype, or -1 for an entity's. */
  int32_t record;
} tactus_prototype;

enum {
  TACTUS_DOMAIN_GAME = 0,
  TACTUS_DOMAIN_MARKER = 1,
  TACTUS_DOMAIN_HIDDEN = 2 /* Singletons and seats. */
};

/* Some of a world's entities, in an order that every column of theirs shares until the next update. */
typedef uint32_t tactus_group;

/* The entities that have the same prototype and components. */
typedef struct tactus_table {
  /* It stands for this prototype and these components for as long as the client lasts. */
  tactus_group group;
  uint32_t size;
  int32_t domain;
  /* "" for none. */
  const char* prototype;
  const uint32_t* records;
  uint32_t record_count;
} tactus_table;

typedef struct tactus_world {
  /* The moment that is shown, in ticks, with its fraction. */
  double tick;
  int64_t frame;
  /* For a replay, the ticks that it has. */
  int64_t first_tick;
  int64_t last_tick;
  int32_t tick_rate;
  int32_t dimensions;
  tactus_bool paused;
  /* It rises when the prototypes may have changed. */
  uint32_t content_version;
  const tactus_schema* schema;
  /* None is empty. */
  const tactus_table* tables;
  uint32_t table_count;
  const tactus_prototype* prototypes;
  uint32_t prototype_count;
} tactus_world;

TACTUS_API tactus_code tactus_get_world(tactus_client client, tactus_world* world);

/* The game's entities that have all these components, such as "Position Health". "" gives them all. Keep the
 * group: it follows the world as entities come and go. */
TACTUS_API tactus_code tactus_select(tactus_client client, const char* components, tactus_group* group);

/* Each of these sets `count` to the number of items that the answer has. If `capacity` is less, it writes
 * none and gives TACTUS_OUT_OF_RANGE. With a capacity of 0 the array can be null. */

TACTUS_API tactus_code tactus_read_entities(tactus_client client, tactus_group group, tactus_entity* entities,
                                            uint32_t capacity, uint32_t* count);
/* One number for each entity, or for a vector such as "Position.value", two or three. An enum gives its index
 * and a bool 0 or 1. Only doubles hold an entity's id exactly. */
TACTUS_API tactus_code tactus_read_floats(tactus_client client, tactus_group group, const char* path,
                                          float* numbers, uint32_t capacity, uint32_t* count);
TACTUS_API tactus_code tactus_read_doubles(tactus_client client, tactus_group group, const char* path,
                                           double* numbers, uint32_t capacity, uint32_t* count);
/* All the lanes of a component, for each entity. */
TACTUS_API tactus_code tactus_read_records(tactus_client client, tactus_group group, uint32_t record,
                                           int64_t* lanes, uint32_t capacity, uint32_t* count);
/* The lanes of one entity's component, or of all the items of its buffer. Entity 0 has the singletons.
 * `enabled` can be null. */
TACTUS_API tactus_code tactus_get_record(tactus_client client, tactus_entity entity, uint32_t record,
                                         int64_t* lanes, uint32_t capacity, uint32_t* count,
                                         tactus_bool* enabled);
/* What an entity prototype gives for a component, or the value of one of the game's own prototypes. */
TACTUS_API tactus_code tactus_get_prototype_record(tactus_client client, const char* prototype,
                                                   uint32_t record, int64_t* lanes, uint32_t capacity,
                                                   uint32_t* count);

typedef struct tactus_entity_info {
  /* Its GhostOwner, or the player of a seat, or -1. */
  int64_t owner;
  /* Its place in tactus_world.tables, or -1 if the world does not show it. */
  int32_t table;
  uint32_t row;
} tactus_entity_info;

TACTUS_API tactus_code tactus_find_entity(tactus_client client, tactus_entity entity,
                                          tactus_entity_info* info);
/* One field. They give TACTUS_NOT_FOUND if the entity lacks the component. Entity 0 has the singletons. */
TACTUS_API tactus_code tactus_get_number(tactus_client client, tactus_entity entity, const char* path,
                                         double* value);
/* A text, an enum's name or a prototype's id. It lasts until the next call on the client. */
TACTUS_API tactus_code tactus_get_text(tactus_client client, tactus_entity entity, const char* path,
                                       const char** text);
/* The hash of the last state that has no guess in it, and its tick. A ghost client has none. */
TACTUS_API tactus_code tactus_get_hash(tactus_client client, uint64_t* hash, int64_t* tick);

/* ---- Colliders ---- */

/* As tactus_read_entities, but it gives a key for each entity's shape. Equal shapes have equal keys, so make
 * a mesh once for each. A key is below 2^53, and is 0 for an entity with no valid Collider. */
TACTUS_API tactus_code tactus_read_shapes(tactus_client client, tactus_group group, uint64_t* keys,
                                          uint32_t capacity, uint32_t* count);
/* The convex parts of an entity's shape as seen from above, in its own frame: turn them by its Facing, and
 * add its Position. Each part is 1 or 0 for whether it is a sensor, the same for one-way, a radius, a number
 * of corners, and then x and y of each corner, anticlockwise. It covers all that is within the radius of that
 * polygon, segment or point. `count` is of numbers, which last until the next call on the client. */
TACTUS_API tactus_code tactus_get_shape(tactus_client client, tactus_entity entity, const double** numbers,
                                        uint32_t* count);
/* x, y and z of each point at which a solid collider that can move touches another, among those that reach
 * into an area. They are worked out from the shapes as they are drawn, with at most 100,000 tests of pairs.
 * `count` is of numbers, which last until the next call on the client. */
TACTUS_API tactus_code tactus_find_contacts(tactus_client client, double min_x, double min_y, double max_x,
                                            double max_y, const double** numbers, uint32_t* count);

/* ---- Playing ----
 *
 * The client keeps a draft of the game's input, and of each command. Set its fields, and then send it.
 * Setting a field inside an optional or a list makes that part present.
 */

/* For `player`: the client's own. Only a world with no server takes any other. */
#define TACTUS_OWN_PLAYER (-1)

TACTUS_API tactus_code tactus_set_number(tactus_client client, const char* path, double value);
/* A text, an enum by its name, a prototype by its id, or a number as a scene writes it, such as "250ms". */
TACTUS_API tactus_code tactus_set_text(tactus_client client, const char* path, const char* text);
/* Gives a whole draft, such as "Order", or a record inside it, such as "Order.target", its own defaults. */
TACTUS_API tactus_code tactus_set_defaults(tactus_client client, const char* path);
TACTUS_API tactus_code tactus_set_record(tactus_client client, uint32_t record, const int64_t* lanes,
                                         uint32_t count);
/* The input stands until the next, across reconnects too. Its draft is kept. */
TACTUS_API tactus_code tactus_send_input(tactus_client client, int64_t player);
/* The command is applied exactly once, and its outcome has this `sequence`, which can be null. Once it is
 * sent, its draft goes back to the defaults. */
TACTUS_API tactus_code tactus_send_command(tactus_client client, int64_t player, const char* command,
                                           uint64_t* sequence);

/* The part of the world that a ghost client asks to see. It can be set before the client starts. `follow` is
 * 0 for none, and `radius` is INFINITY for as far as the world allows. */
TACTUS_API tactus_code tactus_set_view(tactus_client client, double x, double y, double z,
                                       tactus_entity follow, double radius);

/* ---- Markers ---- */

enum { TACTUS_MARKER_SELECTED = 0, TACTUS_MARKER_FOLLOWED = 1 };
enum {
  TACTUS_MARKER_APPEARING = 0,
  TACTUS_MARKER_SHOWN = 1,
  TACTUS_MARKER_DISAPPEARING = 2,
  TACTUS_MARKER_HIDDEN = 3
};

/* Makes or moves the client's marker of this kind, or with target 0 clears it. A player's is a command, with
 * a `sequence`, which can be null. A spectator's stays in its client, and its sequence is 0. */
TACTUS_API tactus_code tactus_set_marker(tactus_client client, int32_t kind, tactus_entity target,
                                         tactus_bool skip_animation, uint64_t* sequence);

typedef struct tactus_camera {
  float position[3];
  /* Up on the screen. */
  float up[3];
} tactus_camera;

typedef struct tactus_marker {
  /* -1 for a spectator's own. */
  int64_t player;
  tactus_entity target;
  int32_t kind;
  int32_t phase;
  /* How much of it shows, from 0 to 1. */
  float progress;
  /* Its icon's radius, for each unit of distance from the camera. */
  float size;
  /* Where its foot goes: at its target, or with a camera above the icons and markers before it. */
  float position[3];
  const char* image;
} tactus_marker;

/* The markers that show at all, in order of player and then kind. `camera` can be null. They last until the
 * next call on the client. */
TACTUS_API tactus_code tactus_find_markers(tactus_client client, const tactus_camera* camera,
                                           const tactus_marker** markers, uint32_t* count);

/* ---- With no server ---- */

/* A local player joins or leaves in the next tick. `team` is -1 for none. TACTUS_OPTION_PLAYER joins by
 * itself. */
TACTUS_API tactus_code tactus_add_player(tactus_client client, int64_t player, int64_t team);
TACTUS_API tactus_code tactus_remove_player(tactus_client client, int64_t player);
/* How fast tactus_update runs a save or a replay: from 0, which pauses it, to 64. It starts at 1. */
TACTUS_API tactus_code tactus_set_speed(tactus_client client, double speed);
/* Runs this many ticks of a save or a replay now, in place of an update. */
TACTUS_API tactus_code tactus_step(tactus_client client, uint32_t ticks);
/* Moves a replay to a tick, earlier or later, in place of an update. */
TACTUS_API tactus_code tactus_seek(tactus_client client, int64_t tick);
/* The world of a save or a replay, as a save file. It lasts until the next call on the client. */
TACTUS_API tactus_code tactus_save(tactus_client client, const uint8_t** bytes, uint32_t* size);

/* ---- Relay worlds, whose rules run in the program ---- */

typedef struct tactus_relay_input {
  int64_t player;
  /* The player's own did not come in time, and this stands in for it. */
  tactus_bool substituted;
  uint32_t size;
  const uint8_t* data;
} tactus_relay_input;

typedef struct tactus_relay_tick {
  int64_t tick;
  /* One for each player who has a seat, in order of player. */
  const tactus_relay_input* inputs;
  uint32_t input_count;
} tactus_relay_tick;

/* A checksum that was not the majority's. If there was a majority, a state will follow. */
typedef struct tactus_relay_desync {
  int64_t tick;
  uint64_t own;
  uint64_t majority;
  tactus_bool has_majority;
} tactus_relay_desync;

/* Act on it in this order. */
typedef struct tactus_relay_news {
  /* Unless it is -1, load the state. No bytes at tick 0 stand for the game's own start. */
  int64_t state_tick;
  const uint8_t* state;
  uint32_t state_size;
  /* Run these. */
  const tactus_relay_tick* ticks;
  uint32_t tick_count;
  /* Upload the state after the last tick that has run. */
  tactus_bool wants_state;
  const tactus_relay_desync* desyncs;
  uint32_t desync_count;
} tactus_relay_news;

TACTUS_API tactus_code tactus_relay_get_news(tactus_client client, tactus_relay_news* news);
/* Up to 1,024 bytes. It stands from the next update until another replaces it. */
TACTUS_API tactus_code tactus_relay_send_input(tactus_client client, const void* bytes, uint32_t size);
/* The player's own input for a tick that is not confirmed yet. It lasts until the next call on the client. */
TACTUS_API tactus_code tactus_relay_get_input(tactus_client client, int64_t tick, const uint8_t** bytes,
                                              uint32_t* size);
TACTUS_API tactus_code tactus_relay_send_checksum(tactus_client client, int64_t tick, uint64_t checksum);
TACTUS_API tactus_code tactus_relay_upload_state(tactus_client client, int64_t tick, const void* bytes,
                                                 uint32_t size);

/* ---- The program's own socket ----
 *
 * It carries the messages of one Play stream, whole and in order: over a WebSocket, as docs/web-protocol.md
 * says, or over gRPC. After each call that can give the client something to send, and again after `wait_ms`,
 * call tactus_socket_next until it gives TACTUS_SOCKET_WAIT. That alone keeps the stream alive.
 */

enum {
  TACTUS_SOCKET_WAIT = 0,
  TACTUS_SOCKET_OPEN = 1,   /* Open a stream to `url`, with `token`. No other is open. */
  TACTUS_SOCKET_SEND = 2,   /* Send `bytes` as one message. */
  TACTUS_SOCKET_LEAVE = 3,  /* Close it so that the seat is given up: a WebSocket with the code 1000. */
  TACTUS_SOCKET_ABANDON = 4 /* Close it in any other way, and pass on nothing more of it. */
};

/* It lasts until the next call on the client. */
typedef struct tactus_socket_action {
  double wait_ms;
  int32_t kind;
  /* The server refused the last token. The program can open this stream with a newer one than `token`. */
  tactus_bool token_was_refused;
  /* Of the WebSocket, such as "wss://game.example/tactus.v1.PlayService/Play". */
  const char* url;
  const char* token;
  const uint8_t* bytes;
  uint32_t size;
} tactus_socket_action;

/* `can_send` is false until the stream is open, and while it has too much on its way. */
TACTUS_API tactus_code tactus_socket_next(tactus_client client, double now_ms, tactus_bool can_send,
                                          tactus_socket_action* action);
/* A message has come. If it is damaged the client ends, which tactus_get_status and tactus_update report. */
TACTUS_API tactus_code tactus_socket_receive(tactus_client client, double now_ms, const void* bytes,
                                             uint32_t size);
/* A WebSocket's text message has come, which ends the stream. */
TACTUS_API tactus_code tactus_socket_receive_text(tactus_client client, double now_ms, const char* text);
/* The stream has ended in any other way, or did not open. Give TACTUS_UNAVAILABLE for a broken connection. */
TACTUS_API tactus_code tactus_socket_end(tactus_client client, double now_ms, tactus_code code,
                                         const char* message);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#endif
