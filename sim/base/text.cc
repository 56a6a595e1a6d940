#include "sim/base/text.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <vector>

namespace tactus {
namespace {

constexpr size_t kMaxQuotedBytes = 80;
constexpr size_t kMaxSuggestedBytes = 128;

template <class T>
void AppendNumber(std::string& out, T number) {
  char digits[24];
  out.append(digits, std::to_chars(digits, digits + sizeof(digits), number).ptr);
}

// The length of the UTF-8 sequence that starts `text`, or 0 if it is not valid.
size_t SequenceLength(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return 1;
  const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  uint32_t code = lead & (0x7f >> length);
  for (size_t i = 1; i < length; ++i) {
    const auto next = static_cast<uint8_t>(text[i]);
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  constexpr uint32_t kSmallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code < kSmallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// Insertions, deletions, replacements and swaps of neighbours, ignoring case.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replace = old[j - 1] + (Lower(a[i - 1]) == Lower(b[j - 1]) ? 0 : 1);
      row[j] = std::min({replace, old[j] + 1, row[j - 1] + 1});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

void AppendText(std::string& out, std::string_view text) { out.append(text); }
void AppendText(std::string& out, int64_t number) { AppendNumber(out, number); }
void AppendText(std::string& out, uint64_t number) { AppendNumber(out, number); }

size_t ValidTextLength(std::string_view text) {
  size_t length = 0;
  while (length < text.size() && text[length] != '\0') {
    const size_t sequence = SequenceLength(text.substr(length));
    if (sequence == 0) break;
    length += sequence;
  }
  return length;
}

std::string Quote(std::string_view text) {
  std::string out = "'";
  while (!text.empty() && out.size() <= kMaxQuotedBytes) {
    const size_t length = SequenceLength(text);
    const auto byte = static_cast<uint8_t>(text[0]);
    if (length == 0 || byte < 0x20 || byte == 0x7f) {
      constexpr std::string_view kHex = "0123456789abcdef";
      out += {'\\', 'x', kHex[byte >> 4], kHex[byte & 15]};
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(std::max(length, size_t{1}));
  }
  return out + (text.empty() ? "'" : "...'");
}

std::string DidYouMean(std::string_view name, std::span<const std::string_view> candidates) {
  if (name.size() > kMaxSuggestedBytes) return "";
  const size_t farthest = std::max(name.size() / 3, size_t{1});
  std::string_view best;
  size_t best_distance = farthest + 1;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() > name.size() + farthest || candidate.size() + farthest < name.size()) continue;
    const size_t distance = EditDistance(name, candidate);
    if (distance < best_distance || (distance == best_distance && candidate < best)) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best.empty() ? "" : Concat("; did you mean ", Quote(best), "?");
}

}  // namespace tactus
