// Loads text with the sample game.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "services/content/scene_loader.h"
#include "services/content/testing/sample_game.h"
#include "sim/base/check.h"

namespace tactus::sample {

// A scene "s.yml", or a scene that includes the prototype files "a.yml", "b.yml" and so on.
inline SceneSource SceneText(std::string text) { return {.scene = {"s.yml", std::move(text)}}; }
inline SceneSource Files(const std::vector<std::string>& texts, std::string scene = "") {
  SceneSource source = SceneText(std::move(scene));
  char name = 'a';
  for (const std::string& text : texts) source.included.push_back({std::string(1, name++) + ".yml", text});
  return source;
}

// A prototype "E" with one component, which starts line 4 of "a.yml".
inline SceneSource WithComponent(std::string_view component) {
  return Files({Concat("- type: entity\n  id: E\n  components:\n  - ", component, "\n")});
}

inline Scene MustLoad(const SceneSource& source) {
  absl::StatusOr<Scene> scene = LoadScene(MakeGame(), source);
  TACTUS_CHECK(scene.ok(), scene.status().message());
  return *std::move(scene);
}

inline std::vector<std::string> Lines(const absl::Status& status) {
  return absl::StrSplit(status.message(), '\n', absl::SkipEmpty());
}

inline std::vector<std::string> Errors(const SceneSource& source) {
  const absl::Status status = LoadScene(MakeGame(), source).status();
  EXPECT_TRUE(status.ok() || absl::IsInvalidArgument(status)) << status;
  return Lines(status);
}

// Matches exactly one error, which has this text in it.
inline auto OneError(const std::string& part) { return testing::ElementsAre(testing::HasSubstr(part)); }

inline const RecordValue& ValueOf(const Scene& scene, std::string_view id, const RecordType& type) {
  const EntityPrototype* prototype = scene.content->Find(EntityProtoId(id));
  TACTUS_CHECK(prototype != nullptr && prototype->Find(type) != nullptr, "the prototype has the component");
  return *prototype->Find(type);
}

template <class T>
T ComponentOf(const Scene& scene, std::string_view id = "E") {
  return FromLanes<T>(ValueOf(scene, id, TypeOf<T>()).lanes);
}

}  // namespace tactus::sample
