// Errors as values, for code that builds without exceptions or Abseil.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "sim/base/check.h"

namespace tactus {

// The numbers are gRPC's canonical codes.
enum class ErrorCode : uint8_t {
  kOk = 0,
  kCancelled = 1,
  kUnknown = 2,
  kInvalidArgument = 3,
  kDeadlineExceeded = 4,
  kNotFound = 5,
  kAlreadyExists = 6,
  kPermissionDenied = 7,
  kResourceExhausted = 8,
  kFailedPrecondition = 9,
  kAborted = 10,
  kOutOfRange = 11,
  kUnimplemented = 12,
  kInternal = 13,
  kUnavailable = 14,
  kDataLoss = 15,
  kUnauthenticated = 16,
};

// Success, or an error whose message names the cause.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(ErrorCode code, std::string message) : code_(code), message_(std::move(message)) {}

  bool ok() const { return code_ == ErrorCode::kOk; }
  ErrorCode code() const { return code_; }
  const std::string& message() const { return message_; }

  // The same error as "context: message". Success stays success.
  Status Within(const std::string& context) const {
    return ok() ? Status() : Status(code_, context + ": " + message_);
  }

 private:
  ErrorCode code_ = ErrorCode::kOk;
  std::string message_;
};

inline Status InvalidArgument(std::string message) {
  return {ErrorCode::kInvalidArgument, std::move(message)};
}
inline Status NotFound(std::string message) { return {ErrorCode::kNotFound, std::move(message)}; }
inline Status AlreadyExists(std::string message) { return {ErrorCode::kAlreadyExists, std::move(message)}; }
inline Status ResourceExhausted(std::string message) {
  return {ErrorCode::kResourceExhausted, std::move(message)};
}
inline Status FailedPrecondition(std::string message) {
  return {ErrorCode::kFailedPrecondition, std::move(message)};
}
inline Status OutOfRange(std::string message) { return {ErrorCode::kOutOfRange, std::move(message)}; }
inline Status Unavailable(std::string message) { return {ErrorCode::kUnavailable, std::move(message)}; }
inline Status DataLoss(std::string message) { return {ErrorCode::kDataLoss, std::move(message)}; }

// A value or an error. Reading the value of an error aborts.
template <class T>
class [[nodiscard]] Result {
 public:
  template <class From = T>
    requires std::is_convertible_v<From&&, T>
  Result(From&& value) : value_(std::in_place, std::forward<From>(value)) {}
  Result(Status error) : status_(std::move(error)) {
    TACTUS_CHECK(!status_.ok(), "a Result needs a value or an error");
  }

  bool ok() const { return value_.has_value(); }
  const Status& status() const { return status_; }

  T& operator*() & { return CheckOk(), *value_; }
  const T& operator*() const& { return CheckOk(), *value_; }
  T&& operator*() && { return CheckOk(), *std::move(value_); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }

 private:
  void CheckOk() const { TACTUS_CHECK(ok(), status_.message()); }

  std::optional<T> value_;
  Status status_;
};

}  // namespace tactus

// Returns from the enclosing function if a Status is an error.
#define TACTUS_RETURN_IF_ERROR(expression)                                                        \
  do {                                                                                            \
    if (::tactus::Status tactus_status = (expression); !tactus_status.ok()) return tactus_status; \
  } while (false)

// Gives the value of a Result to `target`, which can be a declaration, or returns its error.
#define TACTUS_ASSIGN_OR_RETURN(target, expression) TACTUS_ASSIGN_OR_RETURN_AT(__LINE__, target, expression)
#define TACTUS_ASSIGN_OR_RETURN_AT(line, target, expression) \
  TACTUS_ASSIGN_OR_RETURN_IN(line, target, expression)
#define TACTUS_ASSIGN_OR_RETURN_IN(line, target, expression)            \
  auto tactus_result_##line = (expression);                             \
  if (!tactus_result_##line.ok()) return tactus_result_##line.status(); \
  target = *std::move(tactus_result_##line) /* NOLINT(bugprone-macro-parentheses) */
