#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/message_lite.h"

namespace tactus::rpc {

// Writes protobuf's wire format without building messages, which is many times faster.
class WireWriter {
 public:
  size_t size() const { return size_; }
  // Drops what was written after this size.
  void Rewind(size_t size) { size_ = size; }
  // Leaves it empty, and keeps its memory.
  std::string Take() { return bytes_.substr(0, std::exchange(size_, 0)); }

  void Varint(int field, uint64_t value) {
    Key(field, kVarint);
    Number(value);
  }
  void Double(int field, double value) {
    Key(field, kFixed64);
    Output::WriteLittleEndian64ToArray(std::bit_cast<uint64_t>(value), Room(sizeof value));
    size_ += sizeof value;
  }
  void Text(int field, std::string_view text) {
    Header(field, text.size());
    Raw(text);
  }
  void Message(int field, const google::protobuf::MessageLite& message) {
    const size_t length = message.ByteSizeLong();
    Header(field, length);
    message.SerializeWithCachedSizesToArray(Room(length));
    size_ += length;
  }
  // A message, whose fields `write` writes.
  template <class Fn>
  void Nested(int field, Fn write) {
    Header(field, 0);
    const size_t start = size_;
    write();
    SetLength(start);
  }

  // Starts a message or bytes whose length is known.
  void Header(int field, size_t length) {
    Key(field, kDelimited);
    Number(length);
  }
  void Raw(std::string_view bytes) {
    std::ranges::copy(bytes, reinterpret_cast<char*>(Room(bytes.size())));
    size_ += bytes.size();
  }

 private:
  using Output = google::protobuf::io::CodedOutputStream;

  enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kDelimited = 2 };
  static constexpr size_t kMaxVarintBytes = 10;

  uint8_t* At(size_t offset) { return reinterpret_cast<uint8_t*>(bytes_.data()) + offset; }
  uint8_t* Room(size_t length) {
    if (size_ + length > bytes_.size()) [[unlikely]]
      bytes_.resize(2 * (size_ + length));
    return At(size_);
  }
  void Key(int field, WireType type) { Number(static_cast<uint64_t>(field) << 3 | type); }
  void Number(uint64_t value) {
    const uint8_t* const end = Output::WriteVarint64ToArray(value, Room(kMaxVarintBytes));
    size_ = static_cast<size_t>(end - At(0));
  }
  // One byte was left for it, which is nearly always enough.
  void SetLength(size_t start) {
    const size_t length = size_ - start;
    if (const size_t extra = Output::VarintSize64(length) - 1; extra > 0) {
      Room(extra);
      std::memmove(At(start + extra), At(start), length);
      size_ += extra;
    }
    Output::WriteVarint64ToArray(length, At(start - 1));
  }

  std::string bytes_;
  size_t size_ = 0;
};

}  // namespace tactus::rpc
