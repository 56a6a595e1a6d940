// Feeds the parsers of numbers, angles and durations. What one accepts must print and parse back to itself.
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "sim/base/text.h"
#include "sim/math/text.h"

namespace tactus {
namespace {

template <class T, class Print>
void CheckRoundTrip(Result<T> (*parse)(std::string_view), Print print, std::string_view text) {
  const Result<T> value = parse(text);
  if (!value.ok()) return;
  const Result<T> again = parse(print(*value));
  TACTUS_CHECK(again.ok() && *again == *value, "what is printed parses back");
}

void Fuzz(std::string_view text) {
  const auto decimal = [](auto value) { return ToString(value); };
  const auto whole = [](auto value) { return Concat(value); };
  CheckRoundTrip(ParseFixed, decimal, text);
  CheckRoundTrip(ParseAngle, decimal, text);
  CheckRoundTrip(ParseTimeSpan, decimal, text);
  CheckRoundTrip(ParseInteger, whole, text);
  CheckRoundTrip(ParseUnsigned, whole, text);
}

}  // namespace
}  // namespace tactus

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tactus::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
