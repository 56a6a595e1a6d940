// The messages, enums and services of the package tactus.v1, for @bufbuild/protobuf.
export * from "./gen/tactus/v1/marker_service_pb.js";
export * from "./gen/tactus/v1/play_service_pb.js";
export * from "./gen/tactus/v1/resources_pb.js";
export * from "./gen/tactus/v1/save_service_pb.js";
export * from "./gen/tactus/v1/world_service_pb.js";
