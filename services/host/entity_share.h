#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "services/host/host_context.h"
#include "sim/ecs/frame.h"

namespace tactus {

// One world's part of the limits on entities. It has no lock, and gives its part back at its end.
class EntityShare {
 public:
  explicit EntityShare(const HostContext& context) : context_(context) {}
  EntityShare(const EntityShare&) = delete;
  EntityShare& operator=(const EntityShare&) = delete;
  ~EntityShare() { Set(0); }

  // Takes room for entities that are about to be made, unless the world or the server has none. `freed` are
  // about to go from another share.
  absl::Status Reserve(int64_t count, int64_t freed = 0);
  // What the world has now. This ends every reservation.
  void Set(int64_t count);

 private:
  const HostContext& context_;
  int64_t counted_ = 0;
  int64_t reserved_ = 0;
};

// Whether one world may have this many.
absl::Status CheckWorldSize(const Limits& limits, int64_t entities);

// How many a spawn makes, with their children.
int64_t EntitiesOf(const Content& content, const SpawnCommand& spawn);

}  // namespace tactus
