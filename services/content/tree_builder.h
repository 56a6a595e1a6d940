// Turns yaml-cpp's events into nodes.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "services/content/diagnostics.h"
#include "services/content/node.h"
#include "yaml-cpp/eventhandler.h"
#include "yaml-cpp/mark.h"

namespace tactus::content {

// Reports the faults that it can read past. For any other it throws YAML::ParserException, which is the only
// way to stop yaml-cpp.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(Place file, NodeStore& store, Diagnostics& diagnostics)
      : last_place_(file), store_(store), diagnostics_(diagnostics) {}

  // The roots, without those of empty documents.
  const std::vector<const Node*>& documents() const { return documents_; }
  // Of the latest event.
  Place last_place() const { return last_place_; }
  // Of the innermost [ or { that is open.
  std::optional<Place> OpenBracket() const;

  void OnDocumentStart(const YAML::Mark& mark) override;
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override;
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override;
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override;
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override;
  void OnSequenceEnd() override { Close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override;
  void OnMapEnd() override { Close(); }

 private:
  // Until a map closes, its keys and values alternate in `items`.
  struct OpenNode {
    Node* node;
    YAML::anchor_t anchor;
    bool bracketed;
  };

  void Advance(const YAML::Mark& mark, size_t values, size_t height);
  Node& Make(Node::Kind kind, const YAML::Mark& mark, const std::string& tag, std::string text = "");
  void Close();
  void Attach(const Node& node, YAML::anchor_t anchor);
  void PairUp(Node& map);
  void AppendMerged(const Node& source, Entries& entries);
  bool ExpectsKey() const;

  Place last_place_;
  NodeStore& store_;
  Diagnostics& diagnostics_;
  int document_start_ = -1;
  std::vector<OpenNode> open_;
  // By yaml-cpp's number. Null while the node is open.
  std::vector<const Node*> anchors_;
  std::vector<const Node*> documents_;
};

}  // namespace tactus::content
