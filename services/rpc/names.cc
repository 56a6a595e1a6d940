#include "services/rpc/names.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "services/base/status.h"
#include "sim/base/text.h"

namespace tactus::rpc {
namespace {

constexpr size_t kMaxIdLength = 63;

// Gives the parts of `name` that stand where `pattern` has capitals. The first is a world's id.
absl::StatusOr<std::vector<std::string>> Match(std::string_view name, std::string_view pattern) {
  const std::vector<std::string_view> expected = absl::StrSplit(pattern, '/');
  const std::vector<std::string_view> parts = absl::StrSplit(name, absl::MaxSplits('/', expected.size()));
  bool matches = parts.size() == expected.size();
  std::vector<std::string> ids;
  for (size_t i = 0; matches && i < parts.size(); i += 2) {
    matches = parts[i] == expected[i];
    ids.emplace_back(parts[i + 1]);
  }
  if (!matches)
    return absl::InvalidArgumentError(absl::StrCat("expected a name like ", pattern, ", not ", Quote(name)));
  RETURN_IF_ERROR(CheckId("a world's name", ids.front()));
  return ids;
}

}  // namespace

absl::Status CheckId(std::string_view what, std::string_view id) {
  const auto allowed = [](char c) { return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '-'; };
  if (!id.empty() && id.size() <= kMaxIdLength && std::ranges::all_of(id, allowed)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(what, " must be 1 to ", kMaxIdLength,
                                                 " lower-case letters, digits and hyphens, not ", Quote(id)));
}

absl::StatusOr<std::string> ParseWorldName(std::string_view name) {
  ASSIGN_OR_RETURN(const auto ids, Match(name, "worlds/NAME"));
  return ids[0];
}

absl::StatusOr<SaveName> ParseSaveName(std::string_view name) {
  ASSIGN_OR_RETURN(const auto ids, Match(name, "worlds/NAME/saves/SAVE"));
  // A deleted world's save becomes ID.EPOCH when a later world uses its id.
  const std::string_view save = ids[1];
  const size_t dot = save.find('.');
  int64_t epoch = 0;
  const bool has_epoch = dot != save.npos && absl::SimpleAtoi(save.substr(dot + 1), &epoch);
  RETURN_IF_ERROR(CheckId("a save's name", has_epoch ? save.substr(0, dot) : save));
  return SaveName{ids[0], ids[1]};
}

absl::StatusOr<EntityName> ParseEntityName(std::string_view name) {
  ASSIGN_OR_RETURN(const auto ids, Match(name, "worlds/NAME/entities/ID"));
  uint64_t id = 0;
  if (!absl::SimpleAtoi(ids[1], &id)) {
    return absl::InvalidArgumentError(
        absl::StrCat("an entity's id must be a whole number, not ", Quote(ids[1])));
  }
  return EntityName{ids[0], Entity::FromId(id)};
}

std::string NameOfWorld(std::string_view world) { return absl::StrCat("worlds/", world); }

std::string NameOfSave(std::string_view world, std::string_view save) {
  return absl::StrCat(NameOfWorld(world), "/saves/", save);
}

std::string NameOfEntity(std::string_view world, Entity entity) {
  return absl::StrCat(NameOfWorld(world), "/entities/", entity.id());
}

}  // namespace tactus::rpc
