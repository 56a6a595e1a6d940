#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace tactus::cli {

// Standard output or a file, unbuffered, on which no failed write goes unnoticed.
class Output {
 public:
  static Output StandardOutput();
  // Replaces the file if there is one.
  static absl::StatusOr<Output> CreateFile(const std::string& path);

  Output(Output&& other) noexcept;
  ~Output();

  absl::Status Write(std::string_view text);
  absl::Status WriteLine(std::string_view line);
  // Some file systems report a full disk only now.
  absl::Status Close();

 private:
  Output(int descriptor, std::string name);

  absl::Status LastError() const;

  int descriptor_;
  std::string name_;
};

// For errors and warnings, whose own failure has nowhere to be reported.
void PrintToStandardError(std::string_view text);

}  // namespace tactus::cli
