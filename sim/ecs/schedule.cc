#include "sim/ecs/schedule.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "sim/base/text.h"

namespace tactus::internal {
namespace {

// A system, or the start or the end of a group.
struct Node {
  std::string_view name;
  std::optional<size_t> system;
  std::vector<size_t> successors;
  std::vector<size_t> predecessors;
};

// The first and last node of a system or a group.
struct Extent {
  size_t first;
  size_t last;
};

class Graph {
 public:
  Status Add(const SystemSpec& spec, std::optional<size_t> system) {
    const Extent extent{nodes_.size(), nodes_.size() + (system ? 0 : 1)};
    if (!extents_.emplace(spec.name, extent).second) {
      return InvalidArgument(Concat("two systems or groups are named ", Quote(ShortName(spec.name))));
    }
    nodes_.resize(extent.last + 1, {spec.name, system});
    if (!system) Link(extent.first, extent.last);
    return {};
  }

  Status Constrain(const SystemSpec& spec, std::string_view default_group) {
    const Extent own = extents_.find(spec.name)->second;
    if (const std::string_view name = spec.group.empty() ? default_group : spec.group; !name.empty()) {
      const Result<Extent> group = Find(name, spec, "is in");
      if (!group.ok()) return group.status();
      if (group->first == group->last) {
        return InvalidArgument(
            Concat(Quote(Shown(spec.name)), " is in ", Quote(name), ", which is a system, not a group"));
      }
      Link(group->first, own.first);
      Link(own.last, group->last);
    }
    for (const std::string_view name : spec.after) {
      const Result<Extent> other = Find(name, spec, "runs after");
      if (!other.ok()) return other.status();
      Link(other->last, own.first);
    }
    for (const std::string_view name : spec.before) {
      const Result<Extent> other = Find(name, spec, "runs before");
      if (!other.ok()) return other.status();
      Link(own.last, other->first);
    }
    return {};
  }

  // Of the nodes that are ready, takes a group's boundary first, and otherwise the first by short name. A
  // game's own comes before the built-in of the same name.
  Result<std::vector<size_t>> Sort() const {
    std::vector<size_t> waiting_for(nodes_.size());
    std::set<std::tuple<bool, std::string_view, size_t, size_t>> ready;
    const auto make_ready = [&](size_t node) {
      const std::string_view name = nodes_[node].name;
      ready.emplace(nodes_[node].system.has_value(), ShortName(name), name.size(), node);
    };
    for (size_t node = 0; node < nodes_.size(); ++node) {
      waiting_for[node] = nodes_[node].predecessors.size();
      if (waiting_for[node] == 0) make_ready(node);
    }
    std::vector<size_t> order;
    while (!ready.empty()) {
      const Node& node = nodes_[std::get<3>(ready.extract(ready.begin()).value())];
      if (node.system) order.push_back(*node.system);
      for (const size_t next : node.successors) {
        if (--waiting_for[next] == 0) make_ready(next);
      }
    }
    const auto stuck = std::ranges::find_if(waiting_for, [](size_t count) { return count > 0; });
    if (stuck == waiting_for.end()) return order;
    return InvalidArgument(DescribeCycle(static_cast<size_t>(stuck - waiting_for.begin()), waiting_for));
  }

 private:
  void Link(size_t from, size_t to) {
    nodes_[from].successors.push_back(to);
    nodes_[to].predecessors.push_back(from);
  }

  // The short name, unless something else has it.
  std::string_view Shown(std::string_view name) const {
    return extents_.contains(ShortName(name)) ? name : ShortName(name);
  }

  Result<Extent> Find(std::string_view name, const SystemSpec& user, std::string_view relation) const {
    auto found = user.name.starts_with(kBuiltinPrefix) ? extents_.end() : extents_.find(name);
    if (found == extents_.end()) found = extents_.find(Concat(kBuiltinPrefix, ShortName(name)));
    if (found != extents_.end()) return found->second;
    std::vector<std::string_view> names;
    names.reserve(extents_.size());
    for (const auto& entry : extents_) names.push_back(Shown(entry.first));
    return InvalidArgument(Concat(Quote(Shown(user.name)), " ", relation, " ", Quote(name),
                                  ", but no system or group has that name", DidYouMean(name, names)));
  }

  // Every node that never became ready waits for another such node, so walking back finds a cycle.
  std::string DescribeCycle(size_t node, std::span<const size_t> waiting_for) const {
    std::vector<size_t> path;
    while (std::ranges::find(path, node) == path.end()) {
      path.push_back(node);
      node = *std::ranges::find_if(nodes_[node].predecessors,
                                   [&](size_t other) { return waiting_for[other] > 0; });
    }
    std::vector<std::string_view> names = {Shown(nodes_[node].name)};
    for (auto at = path.rbegin(); *at != node; ++at) names.push_back(Shown(nodes_[*at].name));
    names.erase(std::unique(names.begin(), names.end()), names.end());
    if (names.size() > 1 && names.back() == names.front()) names.pop_back();
    std::ranges::rotate(names, std::ranges::min_element(names));
    std::string text = "the order of systems has a cycle: ";
    for (const std::string_view name : names) text += Concat(name, " -> ");
    return Concat(text, names.front());
  }

  std::vector<Node> nodes_;
  std::map<std::string_view, Extent> extents_;
};

}  // namespace

Result<std::vector<size_t>> OrderSystems(std::span<const SystemSpec> systems,
                                         std::span<const GroupSpec> groups) {
  Graph graph;
  for (const GroupSpec& group : groups) TACTUS_RETURN_IF_ERROR(graph.Add(group, std::nullopt));
  for (size_t i = 0; i < systems.size(); ++i) TACTUS_RETURN_IF_ERROR(graph.Add(systems[i], i));
  for (const GroupSpec& group : groups) TACTUS_RETURN_IF_ERROR(graph.Constrain(group, ""));
  for (const SystemSpec& system : systems) TACTUS_RETURN_IF_ERROR(graph.Constrain(system, kUpdateGroup));
  return graph.Sort();
}

}  // namespace tactus::internal
