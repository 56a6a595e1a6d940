#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tactus::cli {

// Rows in aligned columns. Cells can hold users' text.
class Table {
 public:
  void AddRow(std::vector<std::string> cells);

  std::string ToString(std::string_view indent = "") const;

 private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<size_t> widths_;
};

}  // namespace tactus::cli
