#include "sim/ghosts/server/shared_layouts.h"

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "sim/base/bytes.h"

namespace tactus::internal {
namespace {

// Finds objects by key for as long as something else keeps them.
template <class Key, class T>
class WeakCache {
 public:
  template <class Make>
  std::shared_ptr<const T> FindOrMake(Key key, Make make) {
    if (known_.size() >= sweep_at_) {
      std::erase_if(known_, [](const auto& item) { return item.second.expired(); });
      sweep_at_ = 2 * known_.size() + 1;
    }
    std::weak_ptr<const T>& known = known_[std::move(key)];
    std::shared_ptr<const T> object = known.lock();
    if (object == nullptr) known = object = make();
    return object;
  }

 private:
  std::map<Key, std::weak_ptr<const T>> known_;
  size_t sweep_at_ = 0;
};

// A schema's bytes, and what only the server knows: its records, and the audiences that depend on the team.
std::string IdentityOf(const GhostSchema& schema) {
  std::string bytes = schema.Encode();
  ByteWriter out(bytes);
  for (const GhostComponent& component : schema.components()) {
    out.Word(reinterpret_cast<uintptr_t>(component.record));
    out.Unsigned(static_cast<uint64_t>(component.send.audience));
    for (const FieldInfo& field : component.type.fields)
      out.Unsigned(static_cast<uint64_t>(field.options.send.audience));
  }
  return bytes;
}

}  // namespace

std::shared_ptr<const GhostSchema> ShareSchema(std::shared_ptr<const GhostSchema> schema) {
  thread_local WeakCache<std::string, GhostSchema> schemas;
  return schemas.FindOrMake(IdentityOf(*schema), [&] { return schema; });
}

std::shared_ptr<const GhostLayout> ShareLayout(const std::shared_ptr<const GhostSchema>& schema,
                                               const GhostLayoutKey& key) {
  // A layout keeps its schema, so no other schema can have that address while the layout lives.
  thread_local WeakCache<std::pair<uintptr_t, GhostLayoutKey>, GhostLayout> layouts;
  const auto owner = std::make_shared<std::shared_ptr<const GhostLayout>>(
      layouts.FindOrMake({reinterpret_cast<uintptr_t>(schema.get()), key},
                         [&] { return std::make_shared<const GhostLayout>(schema, key); }));
  return {owner, owner->get()};
}

}  // namespace tactus::internal
