// The broad phase: a bounding volume hierarchy, in 2 dimensions or 3.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/base/prefetch.h"
#include "sim/collision/pose.h"
#include "sim/math/vector.h"

namespace tactus::collision {

// Whether two boxes share a point.
constexpr bool Touch(const Box& a, const Box& b) {
  return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y &&
         a.min.z <= b.max.z && b.min.z <= a.max.z;
}

// Holds a box for each item, which is a small number. Boxes are kept coarsely, so a query can also find items
// that it misses by a few hundredths of a unit. Beyond 4 million units from the origin it can find any.
//
// After Assign, the order of a query's visits depends only on the items and their order. After any other
// change it depends on history, so no result may depend on that order, or on the extra items.
class BoxTree {
 public:
  struct Item {
    uint32_t id;
    Box box;
  };

  // Names a branch or a leaf by where it hangs: twice a node's index, plus the side. The root hangs at 0.
  using Link = uint32_t;

  // So many items then need no more memory.
  void Reserve(size_t count);
  // Replaces all items, in time n log n.
  void Assign(std::span<const Item> items);
  // These take logarithmic time, on average. A tree that many of them have worn builds itself again.
  void Insert(uint32_t id, const Box& box);
  void Move(uint32_t id, const Box& box);
  void Remove(uint32_t id);
  // As Insert for each, but quicker for many.
  void Insert(std::span<const Item> items);

  size_t size() const { return size_; }

  // Calls fn(id) for each item whose box touches `box`.
  template <class Fn>
  void ForEachTouching(const Box& box, Fn fn) const {
    FindTouching(box, [](Link) { return true; }, [&](uint32_t id) { return fn(id), false; });
  }
  // Calls fn(id) for each item that `box` touches as it moves by `step`, roughly the nearest first. fn
  // returns the fraction of the step that still matters, from 0 to kUnitOne, or -1 to stop.
  template <class Fn>
  void ForEachAlong(const Box& box, Vec3 step, Fn fn) const {
    ForEachAlong(box, step, [](Link) { return true; }, fn);
  }

  // The same two, but they ask wanted(link) before each box that they look at, and leave out all that hangs
  // there if it is false. FindTouching stops once fn returns true.
  template <class Wanted, class Fn>
  void FindTouching(const Box& box, Wanted wanted, Fn fn) const;
  template <class Wanted, class Fn>
  void ForEachAlong(const Box& box, Vec3 step, Wanted wanted, Fn fn) const;
  // Sets by_link[link] to the union of bits_of(id) for the items that hang there. Call it just after Assign,
  // when every link is below twice the size.
  template <class Bits, class BitsOf>
  void Unite(std::span<Bits> by_link, BitsOf bits_of) const;

 private:
  // A box in steps of 1/256, within plus and minus kLimit.
  struct Cell {
    static constexpr int kShift = Fixed::kFractionBits - 8;
    static constexpr int32_t kLimit = (1 << 30) - 1;

    static Cell Around(const Box& box);
    friend bool operator==(const Cell&, const Cell&) = default;

    bool Touches(const Cell& other) const {
      // Negative if any overlap is, with no branch to mispredict.
      int32_t overlaps = 0;
      for (size_t i = 0; i < 3; ++i) overlaps |= (other.max[i] - min[i]) | (max[i] - other.min[i]);
      return overlaps >= 0;
    }
    Cell With(const Cell& other) const;
    // The sum of its sides.
    int64_t Girth() const;

    std::array<int32_t, 3> min = {INT32_MAX, INT32_MAX, INT32_MAX};
    std::array<int32_t, 3> max = {INT32_MIN, INT32_MIN, INT32_MIN};
  };
  // A node's index, or for a leaf the complement of its item.
  using Child = int32_t;
  // It has its children's boxes, so a visit reads one line of the cache.
  struct alignas(64) Node {
    std::array<Cell, 2> cells;
    std::array<Child, 2> children;
    Link link;
    uint32_t height;
  };
  struct Leaf {
    Cell cell;
    Child child;
  };
  class Sweep;

  // Heights differ by at most 1 between siblings, so a billion items need fewer levels than this.
  static constexpr size_t kMaxDepth = 48;

  Cell& CellAt(Link link) { return nodes_[link / 2].cells[link % 2]; }
  Child ChildAt(Link link) const { return nodes_[link / 2].children[link % 2]; }
  uint32_t HeightAt(Link link) const { return ChildAt(link) < 0 ? 0 : nodes_[ChildAt(link)].height; }
  void Hang(Link link, Leaf subtree);
  Leaf TakenFrom(Link link) { return {CellAt(link), ChildAt(link)}; }
  // Sets a node's height, and its box in its parent, from its children.
  void Fit(uint32_t node);
  void RebalanceFrom(uint32_t node);
  uint32_t NewNode();
  void NoteWear();

  // Both work on leaves_.
  void GatherLeaves();
  void Rebuild();
  void Build(Link link, std::span<Leaf> leaves);

  // The first holds only the root.
  std::vector<Node> nodes_;
  std::vector<uint32_t> free_nodes_;
  // By item.
  std::vector<Link> links_;
  size_t size_ = 0;
  // Changes since the last build.
  size_t wear_ = 0;
  std::vector<Leaf> leaves_;
};

// The slab test of a moving box. Times are in 1/65,536 of a cell's step along the longest axis of the move.
class BoxTree::Sweep {
 public:
  static constexpr int64_t kNever = INT64_MAX;

  Sweep(const Box& box, Vec3 step);

  void EndAt(int32_t fraction) {
    end_ = std::min(end_, (longest_ * fraction >> (kUnitBits - kTimeBits)) + 1);
  }
  int64_t end() const { return end_; }

  // A time no later than the one at which it meets the cell, or kNever.
  int64_t Enters(const Cell& cell) const {
    int64_t enter = 0;
    int64_t leave = end_;
    for (size_t i = 0; i < 3; ++i) {
      const int64_t low = (cell.min[i] - max_[i]) * rate_[i];
      const int64_t high = (cell.max[i] - min_[i]) * rate_[i];
      enter = std::max(enter, std::min(low, high));
      leave = std::min(leave, std::max(low, high));
    }
    return enter <= leave ? enter : kNever;
  }

 private:
  static constexpr int kTimeBits = 16;

  // The box at the start, with room for all rounding.
  std::array<int64_t, 3> min_, max_;
  // Time for each cell, with the sign of the move.
  std::array<int64_t, 3> rate_;
  int64_t longest_ = 1;
  int64_t end_;
};

template <class Bits, class BitsOf>
void BoxTree::Unite(std::span<Bits> by_link, BitsOf bits_of) const {
  // A build puts each node after its parent.
  for (auto link = static_cast<Link>(2 * size_); link-- > 0;) {
    if (link == 1) continue;
    const Child child = ChildAt(link);
    by_link[link] =
        child < 0 ? bits_of(static_cast<uint32_t>(~child)) : by_link[2 * child] | by_link[2 * child + 1];
  }
}

template <class Wanted, class Fn>
void BoxTree::FindTouching(const Box& box, Wanted wanted, Fn fn) const {
  const Cell cell = Cell::Around(box);
  if (size_ == 0 || !wanted(0) || !nodes_[0].cells[0].Touches(cell)) return;
  std::array<Child, kMaxDepth> waiting;
  waiting[0] = ChildAt(0);
  for (size_t count = 1; count > 0;) {
    const Child child = waiting[--count];
    if (child < 0) {
      if (fn(static_cast<uint32_t>(~child))) return;
      continue;
    }
    const Node& node = nodes_[child];
    for (const size_t side : {1, 0}) {
      waiting[count] = node.children[side];
      const bool is_wanted = wanted(static_cast<Link>(2 * child + side));
      count += static_cast<size_t>(is_wanted) & static_cast<size_t>(node.cells[side].Touches(cell));
    }
  }
}

template <class Wanted, class Fn>
void BoxTree::ForEachAlong(const Box& box, Vec3 step, Wanted wanted, Fn fn) const {
  if (size_ == 0 || !wanted(0)) return;
  struct Visit {
    int64_t time;
    Child child;
  };
  Sweep sweep(box, step);
  std::array<Visit, kMaxDepth> waiting;
  waiting[0] = {sweep.Enters(nodes_[0].cells[0]), ChildAt(0)};
  for (size_t count = 1; count > 0;) {
    Visit visit = waiting[--count];
    while (visit.time <= sweep.end() && visit.child >= 0) {
      const Node& node = nodes_[visit.child];
      for (const Child child : node.children) internal::Prefetch(&nodes_[std::max(child, 0)]);
      const auto time_of = [&](Link side) {
        return wanted(2 * static_cast<Link>(visit.child) + side) ? sweep.Enters(node.cells[side])
                                                                 : Sweep::kNever;
      };
      const std::array times = {time_of(0), time_of(1)};
      const size_t nearer = times[1] < times[0] ? 1 : 0;
      waiting[count] = {times[1 - nearer], node.children[1 - nearer]};
      count += times[1 - nearer] != Sweep::kNever ? 1 : 0;
      visit = {times[nearer], node.children[nearer]};
    }
    if (visit.time > sweep.end()) continue;
    const int32_t fraction = fn(static_cast<uint32_t>(~visit.child));
    if (fraction < 0) return;
    sweep.EndAt(fraction);
  }
}

}  // namespace tactus::collision
