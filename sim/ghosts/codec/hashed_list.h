#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/base/prefetch.h"

namespace tactus::internal {

// Folds a word, such as an address, into a hash for a HashedList.
constexpr uint64_t MixHash(uint64_t hash, uint64_t word) { return (hash ^ word) * 0x9e3779b97f4a7c15; }

// Items in the order that they were added, which can be found by a hash. It keeps its memory, so a list that
// is refilled in each frame does not allocate. Adding or erasing moves the items.
template <class T>
class HashedList {
 public:
  // Null unless `matches` accepts an item with this hash.
  template <class Matches>
  T* Find(uint64_t hash, Matches matches) {
    for (uint32_t at = buckets_.empty() ? size() : buckets_[BucketOf(hash)]; at != 0;
         at = nodes_[at - 1].next) {
      Node& node = nodes_[at - 1];
      if (node.hash == hash && matches(node.item)) return &node.item;
    }
    return nullptr;
  }

  T& Add(uint64_t hash, T item) {
    nodes_.push_back({hash, 0, std::move(item)});
    if (size() > kMaxWithoutBuckets && size() > buckets_.size()) {
      Relink();
    } else {
      Link(size() - 1);
    }
    return nodes_.back().item;
  }

  template <class Predicate>
  void EraseIf(Predicate predicate) {
    if (std::erase_if(nodes_, [&](const Node& node) { return predicate(node.item); }) > 0) Relink();
  }
  void Clear() {
    nodes_.clear();
    buckets_.assign(buckets_.size(), 0);
  }

  void Prefetch() const {
    PrefetchAll(std::span(nodes_));
    PrefetchAll(std::span(buckets_));
  }
  template <class Fn>
  void ForEach(Fn fn) const {
    for (const Node& node : nodes_) fn(node.item);
  }

 private:
  // A list this short is one chain, from the last item to the first.
  static constexpr size_t kMaxWithoutBuckets = 8;

  struct Node {
    uint64_t hash;
    // 1 plus the place of the chain's next item, or 0 at its end.
    uint32_t next;
    T item;
  };

  uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }
  size_t BucketOf(uint64_t hash) const { return static_cast<size_t>(hash >> 32) & (buckets_.size() - 1); }
  void Link(uint32_t place) {
    Node& node = nodes_[place];
    node.next = buckets_.empty() ? place : std::exchange(buckets_[BucketOf(node.hash)], place + 1);
  }
  void Relink() {
    buckets_.assign(size() <= kMaxWithoutBuckets ? 0 : std::bit_ceil(2 * nodes_.size()), 0);
    for (uint32_t place = 0; place < size(); ++place) Link(place);
  }

  std::vector<Node> nodes_;
  // The first item of each chain, as in Node::next.
  std::vector<uint32_t> buckets_;
};

}  // namespace tactus::internal
