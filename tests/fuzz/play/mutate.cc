#include "tests/fuzz/play/mutate.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace tactus::test {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

uint8_t NextByte(ByteReader& choices) { return choices.rest().empty() ? 0 : choices.Raw(1)[0]; }

// A little off the present value, or a little off a limit.
int64_t NextNumber(ByteReader& choices, int64_t present) {
  const std::array<int64_t, 8> bases = {present,   present,          0,         1 << 16,
                                        INT32_MAX, int64_t{1} << 47, INT64_MAX, int64_t{1} << 62};
  const auto base = static_cast<uint64_t>(bases[NextByte(choices) % bases.size()]);
  return static_cast<int64_t>(base + static_cast<uint64_t>(static_cast<int8_t>(NextByte(choices))));
}

double NextReal(ByteReader& choices) {
  using Limits = std::numeric_limits<double>;
  constexpr std::array kReals = {0.0, -1.0, 0.3, 1e14, -1e300, Limits::infinity(), Limits::quiet_NaN()};
  return kReals[NextByte(choices) % kReals.size()];
}

std::string NextBytes(ByteReader& choices, std::string bytes) {
  const auto at = static_cast<size_t>(choices.Unsigned() % (bytes.size() + 1));
  const uint8_t how = NextByte(choices);
  if (how % 4 == 0) return bytes.substr(0, at);
  const std::string_view given = choices.Raw(std::min<size_t>(how / 4 % 10 + 1, choices.rest().size()));
  return bytes.replace(at, how % 4 == 1 ? 0 : how % 4 == 2 ? 1 : given.size(), given);
}

const FieldDescriptor* NextField(const Message& message, ByteReader& choices) {
  std::vector<const FieldDescriptor*> fields;
  const uint8_t choice = NextByte(choices);
  if (choice % 4 != 3) message.GetReflection()->ListFields(message, &fields);
  if (!fields.empty()) return fields[choice / 4 % fields.size()];
  const int count = message.GetDescriptor()->field_count();
  return count == 0 ? nullptr : message.GetDescriptor()->field(choice / 4 % count);
}

}  // namespace

void Mutate(Message& message, ByteReader& choices) {
  const FieldDescriptor* field = NextField(message, choices);
  if (field == nullptr || choices.rest().empty()) return;
  const google::protobuf::Reflection& fields = *message.GetReflection();
  const bool is_list = field->is_repeated();
  const int size = is_list ? fields.FieldSize(message, field) : 0;
  // For a list, the item to change. Past its end, one is added.
  const int item = is_list ? NextByte(choices) % (size + 1) : 0;
#define CHANGE(Type, next_value)                                                          \
  if (!is_list) {                                                                         \
    [[maybe_unused]] const auto present = fields.Get##Type(message, field);               \
    return fields.Set##Type(&message, field, next_value);                                 \
  }                                                                                       \
  if (item == size) return fields.Add##Type(&message, field, {});                         \
  {                                                                                       \
    [[maybe_unused]] const auto present = fields.GetRepeated##Type(message, field, item); \
    return fields.SetRepeated##Type(&message, field, item, next_value);                   \
  }
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      CHANGE(Int32, static_cast<int32_t>(NextNumber(choices, present)))
    case FieldDescriptor::CPPTYPE_UINT32:
      CHANGE(UInt32, static_cast<uint32_t>(NextNumber(choices, present)))
    case FieldDescriptor::CPPTYPE_INT64:
      CHANGE(Int64, NextNumber(choices, present))
    case FieldDescriptor::CPPTYPE_UINT64:
      CHANGE(UInt64, static_cast<uint64_t>(NextNumber(choices, static_cast<int64_t>(present))))
    case FieldDescriptor::CPPTYPE_ENUM:
      CHANGE(EnumValue, NextByte(choices) % 8)
    case FieldDescriptor::CPPTYPE_BOOL:
      CHANGE(Bool, !present)
    case FieldDescriptor::CPPTYPE_DOUBLE:
      CHANGE(Double, NextReal(choices))
    case FieldDescriptor::CPPTYPE_FLOAT:
      CHANGE(Float, static_cast<float>(NextByte(choices)))
    case FieldDescriptor::CPPTYPE_STRING:
      CHANGE(String, NextBytes(choices, present))
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return Mutate(!is_list       ? *fields.MutableMessage(&message, field)
                    : item == size ? *fields.AddMessage(&message, field)
                                   : *fields.MutableRepeatedMessage(&message, field, item),
                    choices);
  }
#undef CHANGE
}

}  // namespace tactus::test
