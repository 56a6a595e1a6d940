#include "sim/ecs/storage/client_components.h"

#include <algorithm>

namespace tactus::internal {
namespace {

constexpr size_t kPageSlots = 64;

size_t PageOf(Entity entity) {
  // A ghost client's own spawns have ids of one more domain.
  return entity.slot() / kPageSlots * (kDomainCount + 1) + static_cast<size_t>(entity.domain());
}

std::byte& PresentFlag(ClientComponents::Cell cell) { return *(cell.enabled - kPageSlots); }

ClientComponents::Cell CellIn(const std::vector<std::byte>& page, const RecordType& type, Entity entity) {
  auto* const bytes = const_cast<std::byte*>(page.data());
  const size_t at = entity.slot() % kPageSlots;
  return {.data = bytes + 2 * kPageSlots + at * type.byte_size, .enabled = bytes + kPageSlots + at};
}

}  // namespace

ClientComponents::Cell ClientComponents::Find(const RecordType& type, Entity entity) const {
  const auto pool = std::ranges::find(pools_, &type, &Pool::type);
  const size_t page = PageOf(entity);
  if (pool == pools_.end() || page >= pool->pages.size() || pool->pages[page].empty()) return {};
  const Cell cell = CellIn(pool->pages[page], type, entity);
  return PresentFlag(cell) == std::byte{0} ? Cell() : cell;
}

void ClientComponents::Add(const RecordType& type, Entity entity) {
  auto pool = std::ranges::find(pools_, &type, &Pool::type);
  if (pool == pools_.end()) pool = pools_.insert(pool, {&type});
  const size_t page = PageOf(entity);
  if (page >= pool->pages.size()) pool->pages.resize(page + 1);
  pool->pages[page].resize(kPageSlots * (2 + type.byte_size) + 1);  // The 1 is for a tag to point at.
  const Cell cell = CellIn(pool->pages[page], type, entity);
  PresentFlag(cell) = *cell.enabled = std::byte{1};
}

void ClientComponents::Remove(const RecordType& type, Entity entity) {
  if (const Cell cell = Find(type, entity); cell.data != nullptr) PresentFlag(cell) = std::byte{0};
}

void ClientComponents::RemoveAll(Entity entity) {
  for (const Pool& pool : pools_) Remove(*pool.type, entity);
}

}  // namespace tactus::internal
