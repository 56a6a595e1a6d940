// What tactus.h declares, as wasm32 lays it out. A test has the C compiler check every number here against the header.

/** The offsets of each struct's members, and its `sizeof`. */
// biome-ignore format: a struct to a line or two
export const STRUCTS = {
  field: { sizeof: 16, name: 0, type: 4, first_lane: 8, required: 12 },
  type: {
    sizeof: 36, kind: 0, lane_count: 4, size: 8, name: 12, element: 16, fields: 20, field_count: 24, enum_names: 28,
    enum_count: 32,
  },
  record: { sizeof: 24, name: 0, full_name: 4, type: 8, defaults: 12, role: 16, enableable: 20 },
  schema: { sizeof: 32, records: 16, record_count: 20, input: 24 },
  status: { sizeof: 40, player: 0, epoch: 8, state: 16, tick_rate: 20, code: 28, message: 32, resume_token: 36 },
  stats: {
    sizeof: 184, round_trip_ms: 0, jitter_ms: 8, interpolation_delay_ms: 16, bytes_received: 24, bytes_sent: 32,
    server_tick: 48, input_tick: 56, missed_events: 64, resimulated_ticks: 72, snapshots: 80,
    applied_input_tick: 88, corrections: 96, confirmed_tick: 104, input_delay: 112, rollbacks: 120, stalls: 128,
    substituted_inputs: 136, hash_checks: 144, desyncs: 152,
  },
  event: { sizeof: 48, id: 0, tick: 8, player: 16, status: 24, is_new: 28, record: 32, lanes: 40, type: 44 },
  appearance: { sizeof: 24, entity: 0, other: 8, reason: 16, entered: 20 },
  news: { sizeof: 24, events: 0, event_count: 4, appearances: 8, appearance_count: 12, desyncs: 16, desync_count: 20 },
  outcome: { sizeof: 16, sequence: 0, code: 8, message: 12 },
  prototype: { sizeof: 16, hash: 0, id: 8 },
  table: { sizeof: 24, group: 0, size: 4, domain: 8, prototype: 12, records: 16, record_count: 20 },
  world: {
    sizeof: 72, tick: 0, frame: 8, tick_rate: 32, dimensions: 36, paused: 40, content_version: 44, schema: 48,
    tables: 52, table_count: 56, prototypes: 60, prototype_count: 64,
  },
  entity_info: { sizeof: 16, owner: 0, table: 8, row: 12 },
  relay_input: { sizeof: 24, player: 0, substituted: 8, size: 12, data: 16 },
  relay_tick: { sizeof: 16, tick: 0, inputs: 8, input_count: 12 },
  relay_desync: { sizeof: 32, tick: 0, own: 8, majority: 16, has_majority: 24 },
  relay_news: {
    sizeof: 40, state_tick: 0, state: 8, state_size: 12, ticks: 16, tick_count: 20, wants_state: 24, desyncs: 28,
    desync_count: 32,
  },
  socket_action: { sizeof: 32, wait_ms: 0, kind: 8, url: 16, bytes: 24, size: 28 },
} as const;

/** The constants of each prefix: `OPTION.WORLD` is TACTUS_OPTION_WORLD. */
// biome-ignore format: a prefix to a line or two
export const CONSTANTS = {
  MODE: { GHOST: 0, LOCKSTEP: 1, ROLLBACK: 2, RELAY: 3 },
  OPTION: {
    WORLD: 0, RESUME_TOKEN: 2, MODE: 100, PLAYER: 101, TEAM: 102, TIMEOUT_MS: 103, RECONNECT_MS: 104,
    ALLOW_PLAIN_TEXT_TOKEN: 105, MAX_SNAPSHOT_BYTES: 106, MAX_ROLLBACK: 107, INPUT_DELAY: 108, PREDICT: 109, PACED: 110, HIDDEN_APPEARANCES: 111,
    MAX_EXTRAPOLATION_MS: 200, MAX_PREDICTION_MS: 201, SMOOTHING_MS: 202, SNAP_DISTANCE: 203, TELEPORT_SPEED: 204,
    TELEPORT_DISTANCE: 205, MAX_INPUT_DELAY_MS: 206,
  },
  OWN: { PLAYER: -1 },
  ROLE: { BUFFER: 2, COMMAND: 6 },
  SOCKET: { WAIT: 0, OPEN: 1, SEND: 2, LEAVE: 3, ABANDON: 4 },
  STATE: { CONNECTED: 2, ENDED: 4 },
} as const;

/** The names of each prefix, by value: `KIND[0]` is TACTUS_KIND_BOOL. Those of REASON have no prefix. */
// biome-ignore format: a prefix to a line or two
export const NAMES = {
  KIND: [
    "bool", "signed", "unsigned", "enum", "fixed", "vec2", "vec3", "angle", "duration", "entity", "prototype", "text",
    "optional", "list", "record",
  ],
  DOMAIN: ["game", "marker", "hidden"],
  EVENT: ["confirmed", "predicted", "cancelled"],
  REASON: ["spawned", "cameIntoView", "destroyed", "leftView", "reset", "mispredicted", "renamedTo", "renamedFrom"],
} as const;

/** An address in the module's memory. */
export type Pointer = number;

type Call<Args extends unknown[]> = (client: number, ...args: Args) => number;
type IntoArray = [items: Pointer, capacity: number, count: Pointer];

/** The functions that the package calls, without `tactus_`. A 64-bit integer is a bigint. */
export interface Api {
  error_message(): Pointer;
  create(client: Pointer): number;
  destroy: Call<[]>;
  set_option_text: Call<[option: number, value: Pointer]>;
  set_option_integer: Call<[option: number, value: bigint]>;
  set_option_number: Call<[option: number, value: number]>;
  add_server: Call<[address: Pointer, url: Pointer]>;
  connect_hosted: Call<[url: Pointer]>;
  open_snapshot: Call<[schema: Pointer, schemaSize: number, packed: Pointer, packedSize: number]>;
  update: Call<[nowMs: number]>;
  leave: Call<[]>;
  get_status: Call<[status: Pointer]>;
  get_stats: Call<[stats: Pointer]>;
  get_limits: Call<[bytes: Pointer, size: Pointer]>;
  get_news: Call<[news: Pointer]>;
  take_outcome: Call<[outcome: Pointer]>;
  get_world: Call<[world: Pointer]>;
  read_entities: Call<[group: number, ...IntoArray]>;
  read_floats: Call<[group: number, path: Pointer, ...IntoArray]>;
  read_doubles: Call<[group: number, path: Pointer, ...IntoArray]>;
  get_record: Call<[entity: bigint, record: number, ...IntoArray, enabled: Pointer]>;
  get_prototype_record: Call<[prototype: Pointer, record: number, ...IntoArray]>;
  find_entity: Call<[entity: bigint, info: Pointer]>;
  get_hash: Call<[hash: Pointer, tick: Pointer]>;
  read_shapes: Call<[group: number, ...IntoArray]>;
  get_shape: Call<[entity: bigint, numbers: Pointer, count: Pointer]>;
  find_contacts: Call<
    [minX: number, minY: number, maxX: number, maxY: number, numbers: Pointer, count: Pointer]
  >;
  set_number: Call<[path: Pointer, value: number]>;
  set_text: Call<[path: Pointer, text: Pointer]>;
  set_defaults: Call<[path: Pointer]>;
  send_input: Call<[player: bigint]>;
  send_command: Call<[player: bigint, command: Pointer, sequence: Pointer]>;
  set_view: Call<[x: number, y: number, z: number, follow: bigint, radius: number]>;
  relay_get_news: Call<[news: Pointer]>;
  relay_send_input: Call<[bytes: Pointer, size: number]>;
  relay_get_input: Call<[tick: bigint, bytes: Pointer, size: Pointer]>;
  relay_send_checksum: Call<[tick: bigint, checksum: bigint]>;
  relay_upload_state: Call<[tick: bigint, bytes: Pointer, size: number]>;
  socket_next: Call<[nowMs: number, canSend: number, action: Pointer]>;
  socket_receive: Call<[nowMs: number, bytes: Pointer, size: number]>;
  socket_receive_text: Call<[nowMs: number, text: Pointer]>;
  socket_end: Call<[nowMs: number, code: number, message: Pointer]>;
}
