#include "services/content/json_parser.h"

#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "rapidjson/error/en.h"
#include "rapidjson/memorystream.h"
#include "rapidjson/reader.h"
#include "sim/base/text.h"

namespace tactus::content {
namespace {

constexpr unsigned kJsonFlags = rapidjson::kParseIterativeFlag | rapidjson::kParseCommentsFlag |
                                rapidjson::kParseTrailingCommasFlag | rapidjson::kParseNumbersAsStringsFlag;

// RapidJSON calls it just before a bracket, and just after any other token. False ends the parse.
class JsonHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonHandler> {
 public:
  JsonHandler(std::string_view text, Place start, TreeBuilder& builder, const Diagnostics& diagnostics)
      : text_(text),
        stream_(text.data(), text.size()),
        place_(start),
        builder_(builder),
        diagnostics_(diagnostics) {}

  rapidjson::MemoryStream& stream() { return stream_; }

  bool Null() { return Add(Node::Kind::kNull, stream_.Tell() - 4); }
  bool Bool(bool value) { return AddWord(value ? "true" : "false"); }
  bool RawNumber(const char* digits, size_t size, bool /*copy*/) { return AddWord({digits, size}); }
  bool String(const char* text, size_t size, bool /*copy*/) {
    // Every quote inside a string follows a backslash.
    size_t quote = text_.rfind('"', stream_.Tell() - 2);
    while (quote > 0 && text_[quote - 1] == '\\') quote = text_.rfind('"', quote - 1);
    return Add(Node::Kind::kScalar, quote, {text, size});
  }
  bool StartObject() { return Add(Node::Kind::kMap, stream_.Tell()); }
  bool StartArray() { return Add(Node::Kind::kList, stream_.Tell()); }
  bool EndObject(size_t size) { return EndArray(size); }
  bool EndArray(size_t /*size*/) {
    builder_.Close();
    return true;
  }

 private:
  bool AddWord(std::string_view word) { return Add(Node::Kind::kScalar, stream_.Tell() - word.size(), word); }

  bool Add(Node::Kind kind, size_t offset, std::string_view text = "") {
    place_ = place_.After(text_.substr(offset_, offset - offset_));
    offset_ = offset;
    builder_.Add({.kind = kind, .place = place_, .text = text});
    return !diagnostics_.stopped();
  }

  std::string_view text_;
  rapidjson::MemoryStream stream_;
  // Where the latest node starts.
  size_t offset_ = 0;
  Place place_;
  TreeBuilder& builder_;
  const Diagnostics& diagnostics_;
};

// `rest` is the text from the error on.
std::string ExplainJsonError(rapidjson::ParseErrorCode code, std::string_view rest, const Node* open) {
  // RapidJSON has no code of its own for a broken comment.
  if (code == rapidjson::kParseErrorUnspecificSyntaxError)
    return "a comment is never closed, or starts with a lone /";
  if (rest.empty() && open != nullptr)
    return Concat("the file ends, but the bracket on line ", open->place.line, " is never closed");
  if (rest.starts_with('#')) return "a comment starts with //, not #";
  if (rest.starts_with('\'')) return "text needs double quotes";
  if (rest.starts_with('\n')) return "a quote on this line is never closed";
  if (code == rapidjson::kParseErrorValueInvalid)
    return "expected a value, not " + Quote(rest.substr(0, rest.find_first_of(",]} \n", 1)));
  std::string cause(absl::StripSuffix(rapidjson::GetParseError_En(code), "."));
  cause[0] = absl::ascii_tolower(cause[0]);
  return cause;
}

}  // namespace

std::optional<SyntaxError> ParseJson(std::string_view text, Place start, TreeBuilder& builder,
                                     const Diagnostics& diagnostics) {
  JsonHandler handler(text, start, builder, diagnostics);
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<kJsonFlags>(handler.stream(), handler);
  if (!result.IsError()) return std::nullopt;
  const std::string_view rest = text.substr(result.Offset());
  if (result.Code() == rapidjson::kParseErrorDocumentEmpty && rest.empty()) return std::nullopt;
  return SyntaxError{start.After(text.substr(0, result.Offset())),
                     ExplainJsonError(result.Code(), rest, builder.innermost())};
}

bool IsJson(std::string_view text) {
  rapidjson::MemoryStream stream(text.data(), text.size());
  rapidjson::BaseReaderHandler<> ignored;
  return !rapidjson::Reader().Parse<kJsonFlags>(stream, ignored).IsError();
}

}  // namespace tactus::content
