// The services' helpers for errors, with those of common/status.h.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/status.h"  // IWYU pragma: export

namespace tactus {

// The same error as "subject: message". Success is passed on as it is.
inline absl::Status About(std::string_view subject, const absl::Status& error) {
  return {error.code(), std::string(subject).append(": ").append(error.message())};
}

template <class T>
absl::StatusOr<T> About(std::string_view subject, absl::StatusOr<T> result) {
  if (!result.ok()) return About(subject, result.status());
  return result;
}

}  // namespace tactus
