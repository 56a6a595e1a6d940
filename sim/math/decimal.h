// Exact reading of decimal digits, shared by the _fx literal and the parsers of text.h.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "sim/math/wide.h"

namespace tactus {

// The longest text, in bytes, that a number is read from.
inline constexpr size_t kMaxNumberLength = 256;

namespace internal {

// A number without a sign, as written: 12, 1.5, .5, 5. or 1.5e-3. It views the text it came from.
class Decimal {
 public:
  // Removes a number from the front of `text`, which holds at most kMaxNumberLength bytes.
  static constexpr std::optional<Decimal> Take(std::string_view& text) {
    std::string_view rest = text;
    Decimal number;
    number.before_point_ = TakeDigits(rest);
    if (TakeOneOf(rest, ".")) number.after_point_ = TakeDigits(rest);
    if (number.DigitCount() == 0) return std::nullopt;
    number.point_ = static_cast<int>(number.before_point_.size()) + TakeExponent(rest);
    text = rest;
    return number;
  }

  constexpr bool IsWhole() const {
    for (int i = std::max(point_, 0); i < DigitCount(); ++i) {
      if (Digit(i) != 0) return false;
    }
    return true;
  }

  // floor(number * factor), exactly. Empty if the number is 2^64 or more.
  constexpr std::optional<Uint128> Times(uint64_t factor) const {
    Uint128 whole = 0;
    for (int i = 0; i < point_; ++i) {
      whole = whole * 10 + Digit(i);
      if (High(whole) != 0) return std::nullopt;
    }
    // Long multiplication from the last digit: only the carry into the units matters.
    Uint128 carry = 0;
    for (int i = DigitCount() - 1; i >= point_; --i) carry = (Product(Digit(i), factor) + carry) / 10;
    return whole * factor + carry;
  }

  // number * numerator / denominator, to nearest with ties up. Empty as for Times.
  constexpr std::optional<Uint128> Rounded(uint64_t numerator, uint64_t denominator = 1) const {
    const std::optional<Uint128> doubled = Times(2 * numerator);
    if (!doubled) return std::nullopt;
    return ShiftRounded(*doubled / denominator, 1);
  }

 private:
  // Larger exponents give the same results: out of range, or zero.
  static constexpr int kMaxExponent = 2 * kMaxNumberLength;

  static constexpr bool TakeOneOf(std::string_view& text, std::string_view characters) {
    if (text.empty() || characters.find(text.front()) == std::string_view::npos) return false;
    text.remove_prefix(1);
    return true;
  }

  static constexpr std::string_view TakeDigits(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits;
  }

  static constexpr int TakeExponent(std::string_view& text) {
    std::string_view rest = text;
    if (!TakeOneOf(rest, "eE")) return 0;
    const bool negative = rest.starts_with('-');
    TakeOneOf(rest, "+-");
    const std::string_view digits = TakeDigits(rest);
    if (digits.empty()) return 0;
    text = rest;
    int exponent = 0;
    for (const char digit : digits) exponent = std::min(exponent * 10 + (digit - '0'), kMaxExponent);
    return negative ? -exponent : exponent;
  }

  constexpr int DigitCount() const { return static_cast<int>(before_point_.size() + after_point_.size()); }

  // Zeros extend the written digits on both sides.
  constexpr uint64_t Digit(int index) const {
    if (index < 0 || index >= DigitCount()) return 0;
    const auto at = static_cast<size_t>(index);
    return (at < before_point_.size() ? before_point_[at] : after_point_[at - before_point_.size()]) - '0';
  }

  std::string_view before_point_;
  std::string_view after_point_;
  int point_ = 0;  // The index of the first fraction digit, once the exponent is applied.
};

}  // namespace internal
}  // namespace tactus
