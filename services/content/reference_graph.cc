#include "services/content/reference_graph.h"

#include <algorithm>
#include <limits>
#include <span>
#include <string>

#include "sim/base/text.h"

namespace tactus::content {
namespace {

constexpr size_t kMaxNamesInCycle = 12;
constexpr size_t kUnvisited = std::numeric_limits<size_t>::max();
constexpr size_t kFinished = kUnvisited - 1;

struct Visit {
  size_t vertex;
  size_t next_reference = 0;
};

std::string NameCycle(const std::vector<Vertex>& graph, std::span<const Visit> cycle) {
  std::string names;
  for (const Visit& visit : cycle.first(std::min(cycle.size(), kMaxNamesInCycle))) {
    names += Quote(graph[visit.vertex].id) + " -> ";
  }
  if (cycle.size() > kMaxNamesInCycle) names += Concat("(", cycle.size() - kMaxNamesInCycle, " more) -> ");
  return names + Quote(graph[cycle[0].vertex].id);
}

}  // namespace

std::vector<size_t> TargetsFirst(const std::vector<Vertex>& graph, std::string_view what,
                                 Diagnostics& diagnostics) {
  std::vector<size_t> order;
  std::vector<Visit> path;
  // While a vertex is on the path, its position there.
  std::vector<size_t> states(graph.size(), kUnvisited);
  const auto enter = [&](size_t vertex) {
    states[vertex] = path.size();
    path.push_back({vertex});
  };
  for (size_t root = 0; root < graph.size(); ++root) {
    if (states[root] == kUnvisited) enter(root);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.next_reference == graph[visit.vertex].references.size()) {
        states[visit.vertex] = kFinished;
        order.push_back(visit.vertex);
        path.pop_back();
        continue;
      }
      const Reference& reference = graph[visit.vertex].references[visit.next_reference++];
      const size_t state = states[reference.target];
      if (state == kUnvisited) {
        enter(reference.target);
      } else if (state != kFinished && !diagnostics.stopped()) {
        diagnostics.Error(reference.place,
                          Concat(what, ": ", NameCycle(graph, std::span(path).subspan(state))));
      }
    }
  }
  return order;
}

}  // namespace tactus::content
