#include "services/cli/table.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "services/cli/escape.h"

namespace tactus::cli {
namespace {

constexpr size_t kColumnGap = 2;

size_t CountCharacters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

void Table::AddRow(std::vector<std::string> cells) {
  widths_.resize(std::max(widths_.size(), cells.size()));
  for (size_t column = 0; column < cells.size(); ++column) {
    cells[column] = Printable(cells[column]);
    widths_[column] = std::max(widths_[column], CountCharacters(cells[column]));
  }
  rows_.push_back(std::move(cells));
}

std::string Table::ToString(std::string_view indent) const {
  std::string out;
  for (const std::vector<std::string>& cells : rows_) {
    std::string line(indent);
    for (size_t column = 0; column < cells.size(); ++column) {
      line.append(cells[column]).append(widths_[column] + kColumnGap - CountCharacters(cells[column]), ' ');
    }
    out.append(absl::StripTrailingAsciiWhitespace(line)).push_back('\n');
  }
  return out;
}

}  // namespace tactus::cli
