#include "services/content/document_reader.h"

#include <utility>

#include "absl/strings/match.h"
#include "services/content/encoding.h"
#include "services/content/json_parser.h"
#include "services/content/limits.h"
#include "services/content/tree_builder.h"
#include "services/content/yaml_parser.h"
#include "sim/base/text.h"

namespace tactus::content {
namespace {

// A no-break space is easily pasted in, and looks like a plain one. If one stands where a plain one belongs,
// within a line of the error, it is the likely cause.
SyntaxError BlameNoBreakSpace(std::string_view text, SyntaxError error) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  Place place{.file = error.place.file};
  for (size_t from = 0, at = text.find(kNoBreakSpace); at != std::string_view::npos;
       from = at, at = text.find(kNoBreakSpace, at + 1)) {
    place = place.After(text.substr(from, at - from));
    const bool is_near = place.line + 1 >= error.place.line && place.line <= error.place.line + 1;
    if (is_near && (at == 0 || absl::StrContains(":,- \n", text[at - 1])))
      return {place, "this is a no-break space; use a plain one"};
  }
  return error;
}

}  // namespace

bool HasJsonName(std::string_view path) { return absl::EndsWithIgnoreCase(path, ".json"); }

std::string ExcessOf(std::string_view path, size_t bytes, size_t files, size_t total_bytes) {
  const size_t max_bytes = HasJsonName(path) ? kMaxJsonFileBytes : kMaxFileBytes;
  if (bytes > max_bytes) return Concat("the file is too large; the limit is ", max_bytes / kMebibyte, " MiB");
  if (total_bytes > kMaxTotalBytes) {
    return Concat("the files are too large together; the limit is ", kMaxTotalBytes / kMebibyte, " MiB");
  }
  return files > kMaxFiles ? Concat("too many files; the limit is ", kMaxFiles) : "";
}

ParsedFile DocumentReader::Read(const SourceFile& source) {
  std::optional<std::vector<const Node*>> documents = Parse(source);
  if (documents) return {*std::move(documents)};
  diagnostics_.NoteMissingPrototypes();
  return {};
}

bool DocumentReader::CheckSize(const SourceFile& source, Place start) {
  bytes_ += source.text.size();
  const std::string cause = ExcessOf(source.path, source.text.size(), ++files_, bytes_);
  if (!cause.empty()) diagnostics_.Stop(start, cause);
  return !diagnostics_.stopped();
}

std::optional<std::vector<const Node*>> DocumentReader::Parse(const SourceFile& source) {
  const Place start = diagnostics_.AddFile(source.path);
  if (!CheckSize(source, start)) return std::nullopt;
  const std::optional<std::string> text = DecodeText(source.text, start, diagnostics_);
  if (!text) return std::nullopt;
  TreeBuilder builder(store_, diagnostics_);
  const bool is_json = HasJsonName(source.path) || IsJson(*text);
  if (const std::optional<SyntaxError> error = is_json ? ParseJson(*text, start, builder, diagnostics_)
                                                       : ParseYaml(*text, start, builder, diagnostics_)) {
    const auto [place, cause] = BlameNoBreakSpace(*text, *error);
    builder.Refuse(place, Concat(is_json ? "invalid JSON: " : "invalid YAML: ", cause));
  }
  return std::move(builder).Finish();
}

}  // namespace tactus::content
