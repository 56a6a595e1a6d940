// Collects the faults of one load, so that they can be reported together and in file order.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"

namespace tactus::content {

struct Place {
  uint32_t file = 0;
  // In bytes of the file's decoded text.
  uint32_t offset = 0;

  friend auto operator<=>(Place, Place) = default;
};

// What follows a cause. It is costly, so it is worked out only for a message that will be shown.
struct Hint {
  // A misspelt name, and what it may have meant.
  std::string_view name;
  std::span<const std::string_view> candidates;
  // Where a duplicate came before.
  std::optional<Place> first;
};

enum class Checking : uint8_t { kFull, kStructureOnly };

// The same cause at the same place counts once, however many prototypes inherit it.
class Diagnostics {
 public:
  explicit Diagnostics(Checking checking = Checking::kFull) : checking_(checking) {}

  bool checks_fully() const { return checking_ == Checking::kFull; }

  // Returns the start of the file.
  Place AddFile(std::string_view path, std::string text);
  // Lives as long as this object.
  std::string_view TextOf(Place place) const { return files_[place.file].text; }
  // "path:line:column", counting lines and characters from 1.
  std::string Describe(Place place) const;

  void Error(Place place, std::string cause, Hint hint = {});
  // An error under full checking, and otherwise a warning.
  void Doubt(Place place, std::string cause, Hint hint = {});
  // An error after which nothing more is read or reported.
  void Stop(Place place, std::string cause);

  // Some prototypes could not be read, so an unknown id is not worth an error of its own.
  void NoteMissingPrototypes() { missing_prototypes_ = true; }
  bool missing_prototypes() const { return missing_prototypes_; }

  bool ok() const { return errors_.empty(); }
  // Rises with every error, repeats included.
  size_t fault_count() const { return fault_count_; }
  bool stopped() const { return stopped_ || errors_.overflowed; }

  // kInvalidArgument with a line for each error, if there are any.
  absl::Status ToStatus() const;
  std::vector<std::string> Warnings() const { return Lines(warnings_, "warning: ", "warnings"); }

 private:
  struct File {
    std::string path;
    std::string text;
  };
  struct Messages {
    bool empty() const { return hints.empty(); }

    // By place and cause.
    std::map<std::pair<Place, std::string>, std::string> hints;
    bool overflowed = false;
  };

  void Add(Messages& messages, Place place, std::string cause, Hint hint);
  std::string Explain(Hint hint);
  std::vector<std::string> Lines(const Messages& messages, std::string_view prefix,
                                 std::string_view plural) const;

  Checking checking_;
  std::deque<File> files_;
  Messages errors_;
  Messages warnings_;
  size_t fault_count_ = 0;
  uint64_t suggestion_steps_ = 0;
  bool stopped_ = false;
  bool missing_prototypes_ = false;
};

// A path or other outside text as messages show it: unchanged, unless it is very long or could break a line.
std::string Printable(std::string_view text);

}  // namespace tactus::content
