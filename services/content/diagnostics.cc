#include "services/content/diagnostics.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "services/content/limits.h"
#include "sim/base/text.h"

namespace tactus::content {
namespace {

constexpr size_t kMaxPrintedBytes = 1024;
// Cells of edit-distance tables. Past this, errors come without suggestions.
constexpr uint64_t kMaxSuggestionSteps = 200'000'000;

bool StartsCharacter(char byte) { return (static_cast<uint8_t>(byte) & 0xc0) != 0x80; }

}  // namespace

std::string Printable(std::string_view text) {
  const bool plain = text.size() <= kMaxPrintedBytes && ValidTextLength(text) == text.size() &&
                     std::ranges::none_of(text, absl::ascii_iscntrl);
  return plain ? std::string(text) : Quote(text);
}

Place Diagnostics::AddFile(std::string_view path, std::string text) {
  files_.push_back({path.empty() ? "<scene>" : Printable(path), std::move(text)});
  return {.file = static_cast<uint32_t>(files_.size() - 1)};
}

std::string Diagnostics::Describe(Place place) const {
  const std::string_view before = TextOf(place).substr(0, place.offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  return Concat(files_[place.file].path, ":", std::ranges::count(before, '\n') + 1, ":",
                std::ranges::count_if(line, StartsCharacter) + 1);
}

void Diagnostics::Error(Place place, std::string cause, Hint hint) {
  ++fault_count_;
  Add(errors_, place, std::move(cause), hint);
}

void Diagnostics::Doubt(Place place, std::string cause, Hint hint) {
  if (checks_fully()) {
    Error(place, std::move(cause), hint);
  } else {
    Add(warnings_, place, std::move(cause), hint);
  }
}

void Diagnostics::Stop(Place place, std::string cause) {
  Error(place, std::move(cause));
  stopped_ = true;
}

void Diagnostics::Add(Messages& messages, Place place, std::string cause, Hint hint) {
  std::pair key(place, std::move(cause));
  if (stopped_ || messages.hints.contains(key)) return;
  messages.overflowed = messages.hints.size() == kMaxErrors;
  if (!messages.overflowed) messages.hints.emplace(std::move(key), Explain(hint));
}

std::string Diagnostics::Explain(Hint hint) {
  if (hint.first) return "; it is also at " + Describe(*hint.first);
  const uint64_t side = std::min<uint64_t>(hint.name.size(), 128) + 4;
  const uint64_t steps = side * side * hint.candidates.size();
  if (steps == 0 || steps > kMaxSuggestionSteps - suggestion_steps_) return "";
  suggestion_steps_ += steps;
  return DidYouMean(hint.name, hint.candidates);
}

std::vector<std::string> Diagnostics::Lines(const Messages& messages, std::string_view prefix,
                                            std::string_view plural) const {
  std::vector<std::string> lines;
  lines.reserve(messages.hints.size() + 1);
  for (const auto& [key, hint] : messages.hints) {
    lines.push_back(Concat(Describe(key.first), ": ", prefix, key.second, hint));
  }
  if (messages.overflowed)
    lines.push_back(Concat("there are more ", plural, "; only ", kMaxErrors, " are shown"));
  return lines;
}

absl::Status Diagnostics::ToStatus() const {
  return ok() ? absl::OkStatus()
              : absl::InvalidArgumentError(absl::StrJoin(Lines(errors_, "", "errors"), "\n"));
}

}  // namespace tactus::content
