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

// Appends the characters to `utf8`. Returns false if it stops early, at a NUL or at bytes that are not text.
bool Transcode(std::string bytes, rapidjson::StringBuffer& utf8) {
  // RapidJSON looks for a byte-order mark only if there are four bytes.
  bytes.resize(std::max<size_t>(bytes.size(), 4));
  rapidjson::MemoryStream stream(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(stream);
  while (input.Peek() != 0) {
    if (!rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>::Transcode(input, utf8))
      return false;
  }
  return bytes.find_first_not_of('\0', input.Tell()) == std::string::npos;
}

}  // namespace

std::optional<std::string> DecodeText(std::string_view bytes, Place start, Diagnostics& diagnostics) {
  rapidjson::StringBuffer utf8;
  const bool reached_end = Transcode(std::string(bytes), utf8);
  // UTF-32 can hold surrogates, which RapidJSON passes on.
  const std::string_view valid(utf8.GetString(), ValidTextLength({utf8.GetString(), utf8.GetSize()}));
  const bool is_whole = reached_end && valid.size() == utf8.GetSize();
  // Files that Windows' `copy` has joined have a byte-order mark on a later line, and end with Ctrl-Z.
  std::string text =
      absl::StrReplaceAll(absl::StripSuffix(valid, "\x1a"),
                          {{"\r\n", "\n"}, {"\r", "\n"}, {"\r\n\ufeff", "\n"}, {"\n\ufeff", "\n"}});
  const auto control =
      std::ranges::find_if(text, [](char c) { return absl::ascii_iscntrl(c) && c != '\n' && c != '\t'; });
  if (control == text.end() && is_whole) {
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
