#include "services/content/encoding.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "rapidjson/encodedstream.h"
#include "rapidjson/stringbuffer.h"
#include "sim/base/text.h"

namespace tactus::content {
namespace {

// RapidJSON tells the encoding, and converts it. If it meets a NUL or a broken character, the result ends
// there, with a byte that is never UTF-8.
std::string ToUtf8(std::string_view bytes) {
  // It looks for a byte-order mark only if there are four bytes.
  std::string padded(bytes);
  padded.resize(std::max<size_t>(bytes.size(), 4));
  rapidjson::MemoryStream stream(padded.data(), padded.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(stream);
  if (input.GetType() == rapidjson::kUTF8) return std::string(bytes.substr(input.HasBOM() ? 3 : 0));
  rapidjson::StringBuffer utf8;
  bool is_valid = true;
  while (is_valid && input.Peek() != 0)
    is_valid = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>::Transcode(input, utf8);
  if (!is_valid || input.Tell() < bytes.size()) utf8.Put('\xff');
  return {utf8.GetString(), utf8.GetSize()};
}

}  // namespace

std::optional<std::string> DecodeText(std::string_view bytes, Place start, Diagnostics& diagnostics) {
  const std::string utf8 = ToUtf8(bytes);
  const std::string_view valid(utf8.data(), ValidTextLength(utf8));
  // Files that Windows' `copy` has joined have a byte-order mark on a later line, and end with Ctrl-Z.
  std::string text =
      absl::StrReplaceAll(absl::StripSuffix(valid, "\x1a"),
                          {{"\r\n", "\n"}, {"\r", "\n"}, {"\r\n\ufeff", "\n"}, {"\n\ufeff", "\n"}});
  const auto control =
      std::ranges::find_if(text, [](char c) { return absl::ascii_iscntrl(c) && c != '\n' && c != '\t'; });
  if (control == text.end() && valid.size() == utf8.size()) {
    if (!text.ends_with('\n')) text += '\n';
    return text;
  }
  diagnostics.Error(start.After({text.begin(), control}),
                    control == text.end() ? "this is not UTF-8 or UTF-16 text; save the file as UTF-8"
                                          : Concat("the control character ", Quote({control, control + 1}),
                                                   " is not allowed; is this a text file?"));
  return std::nullopt;
}

}  // namespace tactus::content
