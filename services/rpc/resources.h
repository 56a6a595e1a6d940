// The API's resources, from the host's and the simulation's types.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "services/host/world_info.h"
#include "services/host/world_stats.h"
#include "services/store/records.h"
#include "sim/ecs/content.h"
#include "sim/ecs/world_state.h"
#include "tactus/v1/resources.pb.h"

namespace tactus::rpc {

std::string HashText(uint64_t hash);

v1::Vector ToProto(Vec3 vector);
v1::World ToProto(const WorldInfo& info);
v1::WorldStats ToProto(const WorldStats& stats);
v1::Save ToProto(const SaveRecord& record);
v1::LogEntry ToProto(const LogRecord& record);

// A dead entity has just its name and id.
v1::Entity DescribeEntity(std::string_view world, const WorldState& state, Entity entity);
v1::Schema DescribeSchema(std::string_view world, const Content& content);

}  // namespace tactus::rpc
