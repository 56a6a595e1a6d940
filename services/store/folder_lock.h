#pragma once

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"

namespace tactus {

// Keeps other servers out of a data folder until it is destroyed, or its process dies.
class FolderLock {
 public:
  // Makes the folder if it is missing.
  static absl::StatusOr<std::unique_ptr<FolderLock>> Take(const std::filesystem::path& folder);

  explicit FolderLock(int file) : file_(file) {}
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int file_;
};

}  // namespace tactus
