#include "services/content/yaml_reader.h"

#include <algorithm>
#include <istream>
#include <streambuf>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "services/content/encoding.h"
#include "services/content/limits.h"
#include "services/content/tree_builder.h"
#include "sim/base/text.h"
#include "yaml-cpp/exceptions.h"
#include "yaml-cpp/parser.h"

namespace tactus::content {
namespace {

struct ReadTooFarAhead {};

// Hands yaml-cpp the text in pieces, for as long as it keeps reporting what it has read.
class MeteredText final : public std::streambuf {
 public:
  // The mark stops yaml-cpp from guessing the encoding. The last comment makes it notice a quote that is
  // never closed, which it overlooks when the text ends with a line break.
  MeteredText(std::string_view text, const TreeBuilder& builder)
      : text_(Concat(kByteOrderMark, text, "#")), builder_(builder) {
    Expose(0);
  }

 private:
  static constexpr size_t kPieceBytes = 4096;

  int_type underflow() override {
    const auto read = static_cast<size_t>(gptr() - eback());
    if (read == text_.size()) return traits_type::eof();
    if (read > builder_.last_place().offset + kMaxReadAheadBytes + kPieceBytes) throw ReadTooFarAhead();
    Expose(read);
    return traits_type::to_int_type(*gptr());
  }

  void Expose(size_t from) {
    setg(text_.data(), text_.data() + from, text_.data() + std::min(from + kPieceBytes, text_.size()));
  }

  std::string text_;
  const TreeBuilder& builder_;
};

bool IsIndentedWithTab(std::string_view text, size_t offset) {
  const std::string_view line = text.substr(text.substr(0, offset).rfind('\n') + 1);
  return line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos;
}

// One that stands where YAML needs a space, on the line of an error or the line before. It is easily pasted
// in.
size_t FindNoBreakSpace(std::string_view text, size_t offset) {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  const std::string_view before = text.substr(0, text.find('\n', offset));
  const size_t found = before.rfind(kNoBreakSpace);
  if (found == std::string_view::npos || std::ranges::count(before.substr(found), '\n') > 1)
    return std::string_view::npos;
  const bool is_syntax = found == 0 || absl::StrContains(":- \n\xa0", before[found - 1]);
  return is_syntax ? found : std::string_view::npos;
}

// Nothing closes the quote, so it is the last of its kind.
Place UnclosedQuote(std::string_view text, Place last_event) {
  size_t first = std::string_view::npos;
  for (const char quote : {'"', '\''}) {
    const size_t offset = text.rfind(quote);
    if (offset > last_event.offset) first = std::min(first, offset);
  }
  return first == std::string_view::npos ? last_event : Place{last_event.file, static_cast<uint32_t>(first)};
}

// yaml-cpp's own words, where they would not tell a user what to change.
std::string Reword(const std::string& message) {
  if (message == YAML::ErrorMsg::END_OF_MAP || message == YAML::ErrorMsg::END_OF_SEQ) {
    return "this does not line up with the lines above; check the indentation";
  }
  if (message == YAML::ErrorMsg::MAP_VALUE) {
    return "unexpected ':'; check the indentation, or put text that has ': ' in quotes";
  }
  if (message == YAML::ErrorMsg::UNKNOWN_TOKEN)
    return "a value cannot start with this character; remove it, or use quotes";
  if (message.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR)) return "this alias names no earlier anchor";
  // Some messages end with a piece of the file.
  return Printable(message);
}

void ReportSyntax(const YAML::Exception& error, const TreeBuilder& builder, Diagnostics& diagnostics) {
  Place place = builder.last_place();
  const std::string_view text = diagnostics.TextOf(place);
  if (!error.mark.is_null())
    place.offset = static_cast<uint32_t>(std::min<size_t>(error.mark.pos, text.size() - 1));
  std::string cause = Reword(error.msg);
  if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
    place = UnclosedQuote(text, builder.last_place());
    cause = "this quote is never closed";
  } else if (builder.OpenBracket() &&
             (error.msg == YAML::ErrorMsg::END_OF_SEQ_FLOW || error.msg == YAML::ErrorMsg::END_OF_MAP_FLOW)) {
    place = *builder.OpenBracket();
    cause = "this bracket is never closed, or a comma is missing inside it";
  } else if (const size_t space = FindNoBreakSpace(text, place.offset); space != std::string_view::npos) {
    place.offset = static_cast<uint32_t>(space);
    cause = "this is a no-break space; use a plain one";
  } else if (IsIndentedWithTab(text, place.offset)) {
    cause = "this line is indented with a tab; use spaces";
  }
  diagnostics.Error(place, "invalid YAML: " + cause);
}

}  // namespace

std::string ExcessOf(size_t file_bytes, size_t files, size_t total_bytes) {
  if (file_bytes > kMaxFileBytes)
    return Concat("the file is too large; the limit is ", kMaxFileBytes / kMebibyte, " MiB");
  if (total_bytes > kMaxTotalBytes) {
    return Concat("the files are too large together; the limit is ", kMaxTotalBytes / kMebibyte, " MiB");
  }
  return files > kMaxFiles ? Concat("too many files; the limit is ", kMaxFiles) : "";
}

YamlFile YamlReader::Read(const SourceFile& source) {
  YamlFile file;
  if (CheckSize(source)) {
    file.start = diagnostics_.AddFile(source.path, DecodeText(source.text));
    if (CheckCharacters(file.start) && Parse(file)) return file;
  }
  diagnostics_.NoteMissingPrototypes();
  return file;
}

bool YamlReader::CheckSize(const SourceFile& source) {
  if (diagnostics_.stopped()) return false;
  bytes_ += source.text.size();
  const std::string cause = ExcessOf(source.text.size(), ++files_, bytes_);
  if (!cause.empty()) diagnostics_.Stop(diagnostics_.AddFile(source.path, ""), cause);
  return cause.empty();
}

// YAML forbids control characters, and yaml-cpp takes some of them for an escape or the end of the file.
bool YamlReader::CheckCharacters(Place start) {
  const std::string_view text = diagnostics_.TextOf(start);
  const auto* found =
      std::ranges::find_if(text, [](char c) { return absl::ascii_iscntrl(c) && c != '\n' && c != '\t'; });
  if (found == text.end()) return true;
  diagnostics_.Error(
      {start.file, static_cast<uint32_t>(found - text.begin())},
      Concat("the control character ", Quote({found, 1}), " is not allowed; is this a text file?"));
  return false;
}

bool YamlReader::Parse(YamlFile& file) {
  TreeBuilder builder(file.start, store_, diagnostics_);
  MeteredText text(diagnostics_.TextOf(file.start), builder);
  std::istream stream(&text);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
    file.documents = builder.documents();
    return true;
  } catch (const YAML::Exception& error) {
    if (!diagnostics_.stopped()) ReportSyntax(error, builder, diagnostics_);
  } catch (const ReadTooFarAhead&) {
    diagnostics_.Stop(builder.last_place(),
                      Concat("a value, a comment or a pair of brackets after this is too long; the limit is ",
                             kMaxReadAheadBytes / kMebibyte, " MiB"));
  }
  return false;
}

}  // namespace tactus::content
