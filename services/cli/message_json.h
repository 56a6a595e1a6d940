#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "google/protobuf/message.h"
#include "services/cli/escape.h"

namespace tactus::cli {

// A message of the API as the command prints it. Fields keep their names, and:
//
//   - integers are numbers, enums are short lower-case words, and maps are in order of key;
//   - a world or a save also has an `id`, and its `entity_count` is `entities`;
//   - a Vector is [x, y, z];
//   - a Component is its fields, or a buffer's items, and its switch is under `enabled`, beside `components`;
//   - a Ghost, which is a change, has only the fields that are set.
Json ToJson(const google::protobuf::Message& message);

// "paused" for STATE_PAUSED.
std::string EnumWord(const google::protobuf::EnumDescriptor& type, int number);

// "flock" for "worlds/flock".
std::string LastSegment(std::string_view resource_name);

// The entries of a protobuf map, which has no order of its own, by key.
template <class Map>
auto SortedByKey(const Map& map) {
  std::vector<const typename Map::value_type*> entries;
  entries.reserve(map.size());
  for (const auto& entry : map) entries.push_back(&entry);
  std::ranges::sort(entries, [](const auto* a, const auto* b) { return a->first < b->first; });
  return entries;
}

}  // namespace tactus::cli
