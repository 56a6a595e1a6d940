// Bridges the errors of sim/, which has no Abseil, to those of the services and the gRPC client.
#pragma once

#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "sim/base/status.h"

namespace tactus {

inline absl::Status ToAbsl(const Status& status) {
  return {static_cast<absl::StatusCode>(status.code()), status.message()};
}

inline Status FromAbsl(const absl::Status& status) {
  return {static_cast<ErrorCode>(status.code()), std::string(status.message())};
}

template <class T>
absl::StatusOr<T> ToAbsl(Result<T> result) {
  if (!result.ok()) return ToAbsl(result.status());
  return *std::move(result);
}

}  // namespace tactus

// Returns from the enclosing function if an absl::Status is an error.
#define RETURN_IF_ERROR(expression)                                            \
  do {                                                                         \
    if (absl::Status returned = (expression); !returned.ok()) return returned; \
  } while (false)

#define TACTUS_JOIN_NOW(a, b) a##b
#define TACTUS_JOIN(a, b) TACTUS_JOIN_NOW(a, b)

// Unwraps an absl::StatusOr into a variable or a declaration, or returns its error.
#define ASSIGN_OR_RETURN(target, expression)                                                      \
  auto TACTUS_JOIN(unwrapped_, __LINE__) = (expression);                                          \
  if (!TACTUS_JOIN(unwrapped_, __LINE__).ok()) return TACTUS_JOIN(unwrapped_, __LINE__).status(); \
  target = *std::move(TACTUS_JOIN(unwrapped_, __LINE__))
