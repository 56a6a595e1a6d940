#include "sim/collision/box_tree.h"

#include <cstdlib>
#include <utility>

#include "sim/math/spatial_grid.h"

namespace tactus::collision {
namespace {

constexpr std::array kTreeAxes = {&Vec3::x, &Vec3::y, &Vec3::z};

}  // namespace

BoxTree::Cell BoxTree::Cell::Around(const Box& box) {
  const auto floor = [](Fixed x) {
    return static_cast<int32_t>(std::clamp<int64_t>(x.raw() >> kShift, -kLimit, kLimit));
  };
  return {{floor(box.min.x), floor(box.min.y), floor(box.min.z)},
          {floor(box.max.x), floor(box.max.y), floor(box.max.z)}};
}

BoxTree::Cell BoxTree::Cell::With(const Cell& other) const {
  Cell both;
  for (size_t i = 0; i < 3; ++i) {
    both.min[i] = std::min(min[i], other.min[i]);
    both.max[i] = std::max(max[i], other.max[i]);
  }
  return both;
}

int64_t BoxTree::Cell::Girth() const {
  return int64_t{max[0] - min[0]} + (max[1] - min[1]) + (max[2] - min[2]);
}

BoxTree::Sweep::Sweep(const Box& box, Vec3 step) {
  constexpr int64_t kMaxRate = int64_t{1} << 30;
  const Cell start = Cell::Around(box);
  const Cell finish =
      Cell::Around({internal::SaturatingSum(box.min, step), internal::SaturatingSum(box.max, step)});
  const Cell whole = start.With(finish);
  std::array<int64_t, 3> moves;
  for (size_t i = 0; i < 3; ++i) {
    // Cells are cut off at their limit, so along such an axis the box is taken to fill its whole way.
    const bool cut = whole.min[i] == -Cell::kLimit || whole.max[i] == Cell::kLimit;
    min_[i] = (cut ? whole : start).min[i];
    max_[i] = (cut ? whole : start).max[i];
    moves[i] = cut ? 0 : (step.*kTreeAxes[i]).raw() >> Cell::kShift;
    longest_ = std::max(longest_, std::abs(moves[i]));
  }
  end_ = longest_ << kTimeBits;
  // Cells are rounded down, and so are the moves and the rates.
  const int64_t padding = 3 + (longest_ >> 13);
  for (size_t i = 0; i < 3; ++i) {
    min_[i] -= padding;
    max_[i] += padding;
    rate_[i] = moves[i] == 0 ? kMaxRate : std::clamp(end_ / moves[i], -kMaxRate, kMaxRate);
  }
}

void BoxTree::Reserve(size_t count) {
  nodes_.reserve(count);
  links_.reserve(count);
  leaves_.reserve(count);
}

void BoxTree::Assign(std::span<const Item> items) {
  size_ = 0;
  Insert(items);
}

void BoxTree::Insert(std::span<const Item> items) {
  if (items.size() <= size_ / 2) {
    for (const Item& item : items) Insert(item.id, item.box);
    return;
  }
  GatherLeaves();
  for (const Item& item : items) {
    if (item.id >= links_.size()) links_.resize(item.id + size_t{1});
    leaves_.push_back({Cell::Around(item.box), ~static_cast<Child>(item.id)});
  }
  Rebuild();
}

void BoxTree::Insert(uint32_t id, const Box& box) {
  if (size_ == 0) {
    const Item only{id, box};
    return Insert(std::span(&only, 1));
  }
  if (id >= links_.size()) links_.resize(id + size_t{1});
  const Cell cell = Cell::Around(box);
  Link link = 0;
  while (ChildAt(link) >= 0) {
    const auto first = static_cast<Link>(2 * ChildAt(link));
    const auto cost = [&](Link side) { return 2 * CellAt(side).With(cell).Girth() - CellAt(side).Girth(); };
    link = first + (cost(first + 1) < cost(first) ? 1 : 0);
  }
  const uint32_t node = NewNode();
  Hang(2 * node, TakenFrom(link));
  Hang(2 * node + 1, {cell, ~static_cast<Child>(id)});
  Hang(link, {cell, static_cast<Child>(node)});
  RebalanceFrom(node);
  ++size_;
  NoteWear();
}

void BoxTree::Move(uint32_t id, const Box& box) {
  const Cell cell = Cell::Around(box);
  Link link = links_[id];
  if (!CellAt(link).Touches(cell)) {
    Remove(id);
    return Insert(id, box);
  }
  for (Cell fitted = cell; CellAt(link) != fitted;) {
    CellAt(link) = fitted;
    if (link == 0) break;
    fitted = fitted.With(CellAt(link ^ 1));
    link = nodes_[link / 2].link;
  }
  NoteWear();
}

void BoxTree::Remove(uint32_t id) {
  if (--size_ == 0) return;
  const Link link = links_[id];
  const Link above = nodes_[link / 2].link;
  Hang(above, TakenFrom(link ^ 1));
  free_nodes_.push_back(link / 2);
  RebalanceFrom(above / 2);
}

void BoxTree::Hang(Link link, Leaf subtree) {
  CellAt(link) = subtree.cell;
  nodes_[link / 2].children[link % 2] = subtree.child;
  (subtree.child < 0 ? links_[~subtree.child] : nodes_[subtree.child].link) = link;
}

void BoxTree::Fit(uint32_t node) {
  nodes_[node].height = 1 + std::max(HeightAt(2 * node), HeightAt(2 * node + 1));
  CellAt(nodes_[node].link) = CellAt(2 * node).With(CellAt(2 * node + 1));
}

void BoxTree::RebalanceFrom(uint32_t node) {
  const auto taller_of = [this](uint32_t at) { return 2 * at + (HeightAt(2 * at + 1) > HeightAt(2 * at)); };
  for (; node != 0; node = nodes_[node].link / 2) {
    const Link tall = taller_of(node);
    if (HeightAt(tall) > HeightAt(tall ^ 1) + 1) {
      // The short child changes places with the tallest grandchild.
      const auto below = static_cast<uint32_t>(ChildAt(tall));
      const Link tallest = taller_of(below);
      const Leaf raised = TakenFrom(tallest);
      Hang(tallest, TakenFrom(tall ^ 1));
      Hang(tall ^ 1, raised);
      Fit(below);
    }
    Fit(node);
  }
}

uint32_t BoxTree::NewNode() {
  if (free_nodes_.empty()) {
    nodes_.emplace_back();
    return static_cast<uint32_t>(nodes_.size() - 1);
  }
  const uint32_t node = free_nodes_.back();
  free_nodes_.pop_back();
  return node;
}

void BoxTree::NoteWear() {
  if (++wear_ < 3 * size_ + 16) return;
  GatherLeaves();
  Rebuild();
}

void BoxTree::GatherLeaves() {
  leaves_.clear();
  const Vec3 far{Fixed::Max(), Fixed::Max(), Fixed::Max()};
  ForEachTouching({-far, far}, [this](uint32_t id) { leaves_.push_back(TakenFrom(links_[id])); });
}

void BoxTree::Rebuild() {
  size_ = leaves_.size();
  wear_ = 0;
  free_nodes_.clear();
  nodes_.reserve(size_);
  nodes_.resize(1);
  Build(0, leaves_);
}

void BoxTree::Build(Link link, std::span<Leaf> leaves) {
  if (leaves.size() == 1) return Hang(link, leaves[0]);
  const auto center = [](const Leaf& leaf, size_t axis) { return leaf.cell.min[axis] + leaf.cell.max[axis]; };
  Cell centers;
  for (const Leaf& leaf : leaves) {
    const std::array point = {center(leaf, 0), center(leaf, 1), center(leaf, 2)};
    centers = centers.With({point, point});
  }
  const auto spread = [&](size_t axis) { return int64_t{centers.max[axis]} - centers.min[axis]; };
  const size_t axis = std::ranges::max({size_t{0}, size_t{1}, size_t{2}}, {}, spread);
  const size_t half = leaves.size() / 2;
  // No two keys are equal, so each half has the same members with any standard library.
  std::ranges::nth_element(leaves, leaves.begin() + static_cast<ptrdiff_t>(half), {}, [&](const Leaf& leaf) {
    return int64_t{center(leaf, axis)} << 32 | static_cast<uint32_t>(~leaf.child);
  });
  const uint32_t node = NewNode();
  Hang(link, {Cell(), static_cast<Child>(node)});
  Build(2 * node, leaves.first(half));
  Build(2 * node + 1, leaves.subspan(half));
  Fit(node);
}

}  // namespace tactus::collision
