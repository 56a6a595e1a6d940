#include "sim/math/text.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <system_error>

#include "sim/base/text.h"
#include "sim/math/decimal.h"
#include "sim/math/pi.h"
#include "sim/math/wide.h"

namespace tactus {
namespace {

using internal::Decimal;
using internal::DivideRounded;
using internal::Low;
using internal::Uint128;

// A number's size in raw units; empty if it is too large to work out.
using Size = std::optional<Uint128>;

constexpr std::string_view kBlanks = " \t\r\n";

// Walks through one text from its sign onwards, and words its errors.
class Reader {
 public:
  // `kind` completes "... is not".
  Reader(std::string_view text, std::string_view kind) : text_(text), kind_(kind), rest_(text) {
    rest_ = rest_.substr(0, rest_.find_last_not_of(kBlanks) + 1);
    SkipBlanks();
    negative_ = rest_.starts_with('-');
    if (negative_ || rest_.starts_with('+')) rest_.remove_prefix(1);
  }

  bool negative() const { return negative_; }
  bool AtEnd() const { return rest_.empty(); }

  Result<Decimal> TakeNumber() {
    TACTUS_RETURN_IF_ERROR(CheckLength());
    if (text_.find_first_not_of(kBlanks) == std::string_view::npos) return Invalid("it is empty");
    const std::optional<Decimal> number = Decimal::Take(rest_);
    if (rest_.starts_with(',')) return Invalid("use a point for decimals, and no commas");
    if (!number) return AtEnd() ? Invalid("it has no digits") : Unexpected();
    SkipBlanks();
    return *number;
  }

  // A number that must end the text.
  Result<Decimal> TakeLastNumber() {
    Result<Decimal> number = TakeNumber();
    if (number.ok() && !AtEnd()) return Unexpected();
    return number;
  }

  bool AtHexadecimal() const { return rest_.starts_with("0x") || rest_.starts_with("0X"); }

  // The rest of the text, from its 0x.
  Result<Size> TakeHexadecimal() {
    TACTUS_RETURN_IF_ERROR(CheckLength());
    rest_.remove_prefix(2);
    if (AtEnd()) return Invalid("it has no digits after 0x");
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, 16);
    rest_.remove_prefix(end - rest_.data());
    if (!AtEnd()) return Unexpected();
    return error == std::errc() ? Size(value) : Size();
  }

  // Empty if a number or the end comes next.
  std::string_view TakeUnit() {
    const std::string_view unit = rest_.substr(0, rest_.find_first_of("0123456789.+- \t\r\n"));
    rest_.remove_prefix(unit.size());
    SkipBlanks();
    return unit;
  }

  // Applies the sign. Empty outside the range of int64_t.
  std::optional<int64_t> Signed(Size size) const {
    if (!size || *size > uint64_t{INT64_MAX} + negative_) return std::nullopt;
    return internal::WithSign(Low(*size), negative_);
  }

  Status Invalid(const std::string& cause) const {
    return InvalidArgument(Quote(text_) + " is not " + std::string(kind_) + ": " + cause);
  }
  Status Unexpected() const { return Invalid("unexpected " + Quote(rest_)); }
  Status UnknownUnit(std::string_view unit, const std::string& known) const {
    return Invalid("unknown unit " + Quote(unit) + "; use " + known);
  }
  Status OutsideRange(const std::string& min, const std::string& max) const {
    return InvalidArgument(Quote(text_) + " is out of range: " + std::string(kind_) + " goes from " + min +
                           " to " + max);
  }

 private:
  void SkipBlanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(kBlanks), rest_.size())); }

  Status CheckLength() const {
    if (text_.size() <= kMaxNumberLength) return {};
    return Invalid("it is longer than " + std::to_string(kMaxNumberLength) + " bytes");
  }

  std::string_view text_;
  std::string_view kind_;
  std::string_view rest_;
  bool negative_ = false;
};

Result<Size> ReadWholeNumber(Reader& reader) {
  if (reader.AtHexadecimal()) return reader.TakeHexadecimal();
  const Result<Decimal> number = reader.TakeLastNumber();
  if (!number.ok()) return number.status();
  if (!number->IsWhole()) return reader.Invalid("it has a fraction");
  return number->Times(1);
}

// Keeps 32 bits below Angle's last place until it rounds.
Size RadiansToUnits(const Decimal& radians) {
  const Size coarse = radians.Times(internal::High(internal::kTurnsPerRadian));
  const Size fine = radians.Times(Low(internal::kTurnsPerRadian));
  if (!coarse || !fine) return std::nullopt;
  return internal::ShiftRounded(*coarse + internal::High(*fine), 32);
}

Result<Size> AngleUnits(const Reader& reader, const Decimal& number, std::string_view unit) {
  if (unit.empty() || unit == "deg") return number.Rounded(Angle::kUnitsPerTurn, 360);
  if (unit == "turn") return number.Rounded(Angle::kUnitsPerTurn);
  if (unit == "rad") return RadiansToUnits(number);
  return reader.UnknownUnit(unit, "deg, rad or turn");
}

constexpr uint64_t kMicrosecondsPerSecond = 1'000'000;

std::optional<uint64_t> MicrosecondsIn(std::string_view unit) {
  if (unit == "h") return 3600 * kMicrosecondsPerSecond;
  if (unit == "m" || unit == "min") return 60 * kMicrosecondsPerSecond;
  if (unit == "s" || unit.empty()) return kMicrosecondsPerSecond;
  if (unit == "ms") return 1000;
  if (unit == "us") return 1;
  return std::nullopt;
}

// Adds up parts such as 1m and 30s. Only the last may have a fraction, so the sum rounds once.
Result<Size> ReadDuration(Reader& reader) {
  Uint128 total = 0;
  std::optional<uint64_t> previous_unit;
  do {
    const Result<Decimal> number = reader.TakeNumber();
    if (!number.ok()) return number.status();
    const std::string_view name = reader.TakeUnit();
    const std::optional<uint64_t> unit = MicrosecondsIn(name);
    if (!unit) return reader.UnknownUnit(name, "h, m, min, s, ms or us");
    if (name.empty() && !reader.AtEnd()) return reader.Unexpected();
    if (name.empty() && previous_unit) return reader.Invalid("its last part needs a unit");
    if (previous_unit && *unit >= *previous_unit) return reader.Invalid("units must go from large to small");
    if (!reader.AtEnd() && !number->IsWhole())
      return reader.Invalid("only the last part may have a fraction");
    const Size part = number->Rounded(*unit * TimeSpan::kUnitsPerSecond, kMicrosecondsPerSecond);
    if (!part) return part;
    total = total + *part;
    previous_unit = unit;
  } while (!reader.AtEnd());
  return Size(total);
}

// Prints raw * worth / units, where `units` raw steps are worth `worth`. The search ends by nine
// decimals, which are finer than the last place of every type.
std::string ShortestDecimal(int64_t raw, uint64_t units, uint64_t worth = 1) {
  const Uint128 size = internal::Magnitude(raw);
  uint64_t scale = 1;
  Uint128 digits = DivideRounded(size * worth, units);
  while (DivideRounded(digits * units, worth * scale) != size) {
    scale *= 10;
    digits = DivideRounded(size * (worth * scale), units);
  }
  const uint64_t whole = Low(digits / scale);
  std::string text = (raw < 0 ? "-" : "") + std::to_string(whole);
  // Adding `scale` keeps the fraction's leading zeros, behind a 1 that the point replaces.
  if (scale > 1) text += "." + std::to_string(Low(digits) - whole * scale + scale).substr(1);
  return text;
}

}  // namespace

Result<Fixed> ParseFixed(std::string_view text) {
  Reader reader(text, "a number");
  const Result<Decimal> number = reader.TakeLastNumber();
  if (!number.ok()) return number.status();
  if (const auto raw = reader.Signed(number->Rounded(Fixed::kRawOne))) return Fixed::FromRaw(*raw);
  return reader.OutsideRange(ToString(Fixed::Min()), ToString(Fixed::Max()));
}

Result<int64_t> ParseInteger(std::string_view text) {
  Reader reader(text, "a whole number");
  const Result<Size> size = ReadWholeNumber(reader);
  if (!size.ok()) return size.status();
  if (const auto value = reader.Signed(*size)) return *value;
  return reader.OutsideRange(std::to_string(INT64_MIN), std::to_string(INT64_MAX));
}

Result<uint64_t> ParseUnsigned(std::string_view text) {
  Reader reader(text, "an unsigned whole number");
  const Result<Size> size = ReadWholeNumber(reader);
  if (!size.ok()) return size.status();
  if (size->has_value() && (!reader.negative() || **size == 0)) return Low(**size);
  return reader.OutsideRange("0", std::to_string(UINT64_MAX));
}

Result<Angle> ParseAngle(std::string_view text) {
  Reader reader(text, "an angle");
  const Result<Decimal> number = reader.TakeNumber();
  if (!number.ok()) return number.status();
  const Result<Size> size = AngleUnits(reader, *number, reader.TakeUnit());
  if (!size.ok()) return size.status();
  if (!reader.AtEnd()) return reader.Unexpected();
  if (!size->has_value())
    return reader.OutsideRange("-" + std::to_string(UINT64_MAX), std::to_string(UINT64_MAX));
  return Angle::FromRaw(static_cast<uint32_t>(internal::WithSign(Low(**size), reader.negative())));
}

Result<TimeSpan> ParseTimeSpan(std::string_view text) {
  Reader reader(text, "a duration");
  const Result<Size> size = ReadDuration(reader);
  if (!size.ok()) return size.status();
  if (const auto raw = reader.Signed(*size)) return TimeSpan::FromRaw(*raw);
  return reader.OutsideRange(ToString(TimeSpan::Min()), ToString(TimeSpan::Max()));
}

std::string ToString(Fixed value) { return ShortestDecimal(value.raw(), Fixed::kRawOne); }
std::string ToString(Angle angle) { return ShortestDecimal(angle.raw(), Angle::kUnitsPerTurn, 360); }
std::string ToString(TimeSpan span) { return ShortestDecimal(span.raw(), TimeSpan::kUnitsPerSecond) + "s"; }
std::string ToString(Vec2 v) { return "[" + ToString(v.x) + ", " + ToString(v.y) + "]"; }
std::string ToString(Vec3 v) {
  return "[" + ToString(v.x) + ", " + ToString(v.y) + ", " + ToString(v.z) + "]";
}

}  // namespace tactus
