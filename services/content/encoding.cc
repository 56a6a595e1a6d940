#include "services/content/encoding.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "absl/strings/strip.h"
#include "sim/base/text.h"

namespace tactus::content {
namespace {

using std::string_view_literals::operator""sv;

constexpr std::string_view kDosEndOfFile = "\x1a";
constexpr char kNeverInUtf8 = '\xff';

struct Encoding {
  size_t unit_bytes = 1;
  bool big_endian = false;
};

// As YAML prescribes: by the byte-order mark, or else by the zeros around a first ASCII character.
Encoding Detect(std::string_view bytes) {
  if (bytes.size() < 2) return {};
  if (bytes.starts_with("\0\0"sv)) return {4, true};
  if (bytes.starts_with("\xfe\xff") || bytes[0] == '\0') return {2, true};
  if (!bytes.starts_with("\xff\xfe") && bytes[1] != '\0') return {};
  return {bytes.substr(2).starts_with("\0\0"sv) ? 4U : 2U, false};
}

uint32_t FirstUnit(std::string_view bytes, Encoding encoding) {
  uint32_t unit = 0;
  for (size_t i = 0; i < encoding.unit_bytes; ++i) {
    unit = unit << 8 | static_cast<uint8_t>(bytes[encoding.big_endian ? i : encoding.unit_bytes - 1 - i]);
  }
  return unit;
}

void AppendUtf8(std::string& out, uint32_t code) {
  if (code < 0x80 || code > 0x10ffff) {
    out += code < 0x80 ? static_cast<char>(code) : kNeverInUtf8;
    return;
  }
  const int tail_bytes = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(0xff80U >> tail_bytes | code >> (6 * tail_bytes));
  for (int i = tail_bytes - 1; i >= 0; --i) out += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

std::string ToUtf8(std::string_view bytes, Encoding encoding) {
  if (encoding.unit_bytes == 1) return std::string(bytes);
  std::string out;
  while (bytes.size() >= encoding.unit_bytes) {
    uint32_t code = FirstUnit(bytes, encoding);
    bytes.remove_prefix(encoding.unit_bytes);
    const uint32_t next = bytes.size() >= encoding.unit_bytes ? FirstUnit(bytes, encoding) : 0;
    if (code >> 10 == 0xd800 >> 10 && next >> 10 == 0xdc00 >> 10) {
      code = 0x10000 + ((code & 0x3ff) << 10 | (next & 0x3ff));
      bytes.remove_prefix(encoding.unit_bytes);
    }
    AppendUtf8(out, code);
  }
  if (!bytes.empty()) out += kNeverInUtf8;
  return out;
}

void AppendLine(std::string& out, std::string_view line) {
  // Files that were joined end to end have a mark on a later line too.
  while (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  const size_t indent = std::min(line.find_first_not_of(" \t"), line.size());
  if (indent == line.size() || line[indent] == '#') {
    out.append(indent, ' ');
    line.remove_prefix(indent);
  }
  for (size_t valid = ValidTextLength(line); valid < line.size(); valid = ValidTextLength(line)) {
    out.append(line.substr(0, valid)).append(line[valid] == '\0' ? "\0"sv : kReplacementCharacter);
    line.remove_prefix(valid + 1);
  }
  out.append(line).push_back('\n');
}

}  // namespace

std::string DecodeText(std::string_view bytes) {
  const std::string utf8 = ToUtf8(bytes, Detect(bytes));
  std::string_view rest = absl::StripSuffix(utf8, kDosEndOfFile);
  std::string out;
  out.reserve(rest.size() + 1);
  while (!rest.empty()) {
    const size_t length = std::min(rest.find_first_of("\r\n"), rest.size());
    AppendLine(out, rest.substr(0, length));
    rest.remove_prefix(length);
    if (!absl::ConsumePrefix(&rest, "\r\n") && !rest.empty()) rest.remove_prefix(1);
  }
  return out;
}

}  // namespace tactus::content
