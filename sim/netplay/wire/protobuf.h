// Protobuf's wire format for plain structs. A struct takes part by having a field table, which drives both
// writing and reading:
//
//   void Fields(auto& field, Is<Checksum> auto& m) {
//     field(1, m.tick);
//     field(2, m.value, Fixed64());
//   }
//
// The third argument is the field's kind. Integers, bytes and structs need none. A std::optional is a field
// with presence, and a std::vector is a repeated one.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "sim/base/bytes.h"
#include "sim/base/text.h"

namespace tactus::netplay::wire {

// T is Struct, or const Struct.
template <class T, class Struct>
concept Is = std::same_as<std::remove_const_t<T>, Struct>;

enum class WireType : uint8_t { kVarint, kFixed64, kDelimited, kStartGroup, kEndGroup, kFixed32 };

// A kind's Put gives what goes on the wire for a value. Its Get does the reverse, and is false if it cannot.

// int32, int64, uint32, uint64 and bool.
struct Varint {
  static constexpr WireType kType = WireType::kVarint;
  static uint64_t Put(std::integral auto value) { return static_cast<uint64_t>(value); }
  template <std::integral T>
  static bool Get(uint64_t number, T& value) {
    value = static_cast<T>(number);
    return true;
  }
};

struct Sint64 {
  static constexpr WireType kType = WireType::kVarint;
  static uint64_t Put(int64_t value) { return ZigZag(value); }
  static bool Get(uint64_t number, int64_t& value) { return Varint::Get(UnZigZag(number), value); }
};

struct Fixed64 : Varint {
  static constexpr WireType kType = WireType::kFixed64;
};

struct Bytes {
  static constexpr WireType kType = WireType::kDelimited;
  static std::string_view Put(std::string_view value) { return value; }
  static bool Get(std::string_view bytes, std::string& value) {
    value = bytes;
    return true;
  }
};

// A string, which must be UTF-8.
struct Utf8 : Bytes {
  static bool IsValid(std::string_view text) {
    // ValidTextLength also stops at a NUL, which protobuf allows.
    for (size_t valid = ValidTextLength(text); valid < text.size(); valid = ValidTextLength(text)) {
      if (text[valid] != '\0') return false;
      text.remove_prefix(valid + 1);
    }
    return true;
  }
  static bool Get(std::string_view bytes, std::string& value) {
    return IsValid(bytes) && Bytes::Get(bytes, value);
  }
};

// A message that stays as bytes, for someone else to read. To join two is to merge them.
struct EncodedMessage : Bytes {
  static bool Get(std::string_view bytes, std::string& value) {
    value += bytes;
    return true;
  }
};

// A struct that has a field table.
struct Nested {
  static constexpr WireType kType = WireType::kDelimited;
};

template <class T>
struct DefaultKind {
  using Type = std::conditional_t<std::integral<T>, Varint,
                                  std::conditional_t<std::same_as<T, std::string>, Bytes, Nested>>;
};
template <class T>
struct DefaultKind<std::optional<T>> : DefaultKind<T> {};
template <class T>
struct DefaultKind<std::vector<T>> : DefaultKind<T> {};

// What a message with no fields stands for. Specialise it for a struct whose own defaults are not protobuf's.
template <class T>
T Blank() {
  return T();
}

// Writes the fields that a table gives it, as libprotobuf would.
class Writer {
 public:
  // Appends to `out`. With null it only counts.
  explicit Writer(std::string* out) : out_(out) {}

  template <class T, class Kind = typename DefaultKind<T>::Type>
  void operator()(int number, const T& value, Kind kind = {}) {
    Field(number, value, kind, /*even_if_zero=*/false);
  }
  template <class T, class Kind = typename DefaultKind<T>::Type>
  void operator()(int number, const std::optional<T>& value, Kind kind = {}) {
    if (value) Field(number, *value, kind, /*even_if_zero=*/true);
  }
  template <class T, class Kind = typename DefaultKind<T>::Type>
  void operator()(int number, const std::vector<T>& values, Kind kind = {}) {
    if constexpr (Kind::kType == WireType::kDelimited) {
      for (const T& value : values) Field(number, value, kind, /*even_if_zero=*/true);
    } else {
      Delimited(number, /*even_if_empty=*/false, [&](Writer& packed) {
        for (const T& value : values) packed.Number(Kind::kType, Kind::Put(value));
      });
    }
  }
  // The field `number` is the alternative T of a oneof.
  template <class T, class Variant>
  void OneOf(int number, const Variant& variant) {
    if (const T* value = std::get_if<T>(&variant)) Field(number, *value, Nested(), /*even_if_zero=*/true);
  }
  // A message that is encoded already, as `head` and then `tail`. The tail is counted and not written, so
  // this must be the last field of all.
  template <class Pointer>
  void Encoded(int number, std::string_view head, const Pointer& tail) {
    Delimited(number, /*even_if_empty=*/false, [&](Writer& message) {
      message.Raw(head);
      if (tail != nullptr) message.left_out_ += tail->size();
    });
  }

 private:
  template <class T, class Kind>
  void Field(int number, const T& value, Kind /*kind*/, bool even_if_zero) {
    if constexpr (std::same_as<Kind, Nested>) {
      Delimited(number, even_if_zero, [&](Writer& message) { Fields(message, value); });
    } else {
      Value(number, Kind::kType, Kind::Put(value), even_if_zero);
    }
  }
  template <class Fn>
  void Delimited(int number, bool even_if_empty, Fn write) {
    Writer counter(nullptr);
    write(counter);
    const size_t length = counter.size_ + counter.left_out_;
    if (length == 0 && !even_if_empty) return;
    Header(number, length, counter.size_);
    if (out_ != nullptr) return write(*this);
    size_ += counter.size_;
    left_out_ += counter.left_out_;
  }

  void Value(int number, WireType type, uint64_t value, bool even_if_zero);
  void Value(int number, WireType type, std::string_view bytes, bool even_if_empty);
  // Starts a field of `length` bytes, and makes room for the `written` of them that follow here.
  void Header(int number, size_t length, size_t written);
  void Number(WireType type, uint64_t value);
  void Raw(std::string_view bytes);

  std::string* out_;
  // Only for a writer that counts: the bytes that it would have written, and those of a tail.
  size_t size_ = 0;
  size_t left_out_ = 0;
};

// Reads a message, offering each field that it finds to the table. As in libprotobuf, a later value replaces
// an earlier one, a later message is merged into it, and a field of the wrong wire type is unknown.
class Reader {
 public:
  // False if the bytes are damaged.
  template <class T>
  static bool Merge(std::string_view bytes, T& message) {
    Reader reader(bytes);
    while (reader.Next()) Fields(reader, message);
    return reader.in_.ok();
  }

  template <class T, class Kind = typename DefaultKind<T>::Type>
  void operator()(int number, T& value, Kind kind = {}) {
    if (At(number, Kind::kType)) Get(value, kind);
  }
  template <class T, class Kind = typename DefaultKind<T>::Type>
  void operator()(int number, std::optional<T>& value, Kind kind = {}) {
    if (At(number, Kind::kType)) Get(value ? *value : value.emplace(), kind);
  }
  template <class T, class Kind = typename DefaultKind<T>::Type>
  void operator()(int number, std::vector<T>& values, Kind kind = {}) {
    if (At(number, Kind::kType)) return Get(values.emplace_back(), kind);
    if constexpr (Kind::kType != WireType::kDelimited) {
      if (!At(number, WireType::kDelimited)) return;
      if (values.empty()) values.reserve(CountPacked(Kind::kType));
      ByteReader packed(bytes_);
      while (!packed.rest().empty()) {
        value_ = Kind::kType == WireType::kVarint ? packed.Unsigned() : packed.Word();
        Get(values.emplace_back(), kind);
      }
      if (!packed.ok()) in_.Fail();
    }
  }
  template <class T, class Variant>
  void OneOf(int number, Variant& variant) {
    if (!At(number, WireType::kDelimited)) return;
    T* const earlier = std::get_if<T>(&variant);
    Get(earlier != nullptr ? *earlier : variant.template emplace<T>(Blank<T>()), Nested());
  }
  template <class T, class Variant>
  void OneOf(int number, std::optional<Variant>& variant) {
    if (!At(number, WireType::kDelimited)) return;
    if (!variant) variant.emplace(Blank<T>());
    OneOf<T>(number, *variant);
  }
  // Keeps a message's bytes in `head`, unread.
  template <class Pointer>
  void Encoded(int number, std::string& head, const Pointer& /*tail*/) {
    if (At(number, WireType::kDelimited)) head += bytes_;
  }

 private:
  explicit Reader(std::string_view bytes) : in_(bytes) {}

  bool At(int number, WireType type) const { return number_ == number && type_ == type; }
  template <class T, class Kind>
  void Get(T& value, Kind /*kind*/) {
    bool ok = false;
    if constexpr (std::same_as<Kind, Nested>) {
      ok = Merge(bytes_, value);
    } else if constexpr (Kind::kType == WireType::kDelimited) {
      ok = Kind::Get(bytes_, value);
    } else {
      ok = Kind::Get(value_, value);
    }
    if (!ok) in_.Fail();
  }

  // How many numbers of this type the current field holds.
  size_t CountPacked(WireType type) const;
  // Moves to the next field. False at the end, or after damage.
  bool Next();
  // Reads a key and its value. `depth` counts the groups that it is in.
  void ReadField(int depth);

  ByteReader in_;
  // The current field. Its type says which of `value_` and `bytes_` it has.
  int number_ = 0;
  WireType type_ = WireType::kVarint;
  uint64_t value_ = 0;
  std::string_view bytes_;
};

}  // namespace tactus::netplay::wire
