#include "sim/files/save_file.h"

#include "sim/ecs/world_image.h"

namespace tactus {

Result<std::string> WriteSaveFile(const WorldState& state) { return Archive(WriteImage(state)); }

Result<WorldState> ReadSaveFile(const GameRegistry& games, std::string_view bytes, size_t max_image_bytes,
                                RulesChoice rules) {
  TACTUS_ASSIGN_OR_RETURN(const std::string image, Unarchive(bytes, max_image_bytes));
  return games.ReadImage(image, rules);
}

}  // namespace tactus
