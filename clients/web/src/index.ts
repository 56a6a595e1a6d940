export type { JsonObject, JsonValue } from "@bufbuild/protobuf";
export { Code, ConnectError } from "@connectrpc/connect";
export { loadModule } from "./core/module.js";
export {
  GhostClient,
  type GhostClientOptions,
  type GhostClientStats,
  type View,
} from "./ghosts/client.js";
export type { Ghost } from "./ghosts/ghost.js";
export type { Shape, ShapePart } from "./ghosts/shapes.js";
export type { GhostTable } from "./ghosts/table.js";
export type {
  Appearance,
  ComponentData,
  Domain,
  GhostEvent,
  GhostNews,
  InterpolationOptions,
  PredictionOptions,
  Vec3,
} from "./ghosts/types.js";
export { GhostWorld } from "./ghosts/world.js";
export type { WorldClient } from "./ghosts/world_client.js";
export { type Icon, iconOf, iconRadius, markerIcon } from "./markers/icon.js";
export type { MarkerKind, MarkerOptions, MarkerPhase } from "./markers/marker.js";
export { findMarkers, type MarkerInfo, type MarkerQuery } from "./markers/query.js";
export { SpectatorMarkers } from "./markers/spectator_markers.js";
export { type MarkerCamera, type Stackable, stackMarkers } from "./markers/stacking.js";
export type { ClientStats, ConnectOptions, Status } from "./net/options.js";
export type { PlayClient } from "./net/play_client.js";
export type { PlayerId } from "./net/player_id.js";
export {
  RelayClient,
  type RelayClientOptions,
  type RelayClientStats,
  type RelayInput,
  type RelayNews,
  type RelayTick,
} from "./relay/client.js";
export type { ServerOptions, Token } from "./server.js";
export { createServices, type Services } from "./services.js";
export {
  SimulationClient,
  type SimulationClientOptions,
  type SimulationClientStats,
  type SimulationNews,
} from "./simulation/client.js";
