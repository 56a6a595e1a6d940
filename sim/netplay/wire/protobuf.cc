#include "sim/netplay/wire/protobuf.h"

#include <algorithm>
#include <bit>

namespace tactus::netplay::wire {
namespace {

constexpr int kMaxGroupDepth = 64;

uint64_t Key(int number, WireType type) {
  return static_cast<uint64_t>(number) << 3 | static_cast<uint64_t>(type);
}

// A key or a length, which libprotobuf takes in at most five bytes.
uint32_t ReadVarint32(ByteReader& in) {
  const size_t before = in.rest().size();
  const uint64_t value = in.AtMost(UINT32_MAX);
  return static_cast<uint32_t>(before - in.rest().size() <= 5 ? value : in.Fail());
}

}  // namespace

void Writer::Value(int number, WireType type, uint64_t value, bool even_if_zero) {
  if (value == 0 && !even_if_zero) return;
  Number(WireType::kVarint, Key(number, type));
  Number(type, value);
}

void Writer::Value(int number, WireType /*type*/, std::string_view bytes, bool even_if_empty) {
  if (bytes.empty() && !even_if_empty) return;
  Header(number, bytes.size(), bytes.size());
  Raw(bytes);
}

void Writer::Header(int number, size_t length, size_t written) {
  Number(WireType::kVarint, Key(number, WireType::kDelimited));
  Number(WireType::kVarint, length);
  if (out_ != nullptr && out_->size() + written > out_->capacity())
    out_->reserve(std::max(out_->size() + written, 2 * out_->capacity()));
}

void Writer::Number(WireType type, uint64_t value) {
  if (out_ == nullptr) {
    size_ +=
        type == WireType::kVarint ? static_cast<size_t>(std::bit_width(value | 1) + 6) / 7 : sizeof value;
  } else if (type == WireType::kVarint) {
    ByteWriter(*out_).Unsigned(value);
  } else {
    ByteWriter(*out_).Word(value);
  }
}

void Writer::Raw(std::string_view bytes) {
  if (out_ == nullptr) {
    size_ += bytes.size();
  } else {
    out_->append(bytes);
  }
}

size_t Reader::CountPacked(WireType type) const {
  if (type == WireType::kFixed64) return bytes_.size() / sizeof(uint64_t);
  return static_cast<size_t>(std::ranges::count_if(bytes_, [](char byte) { return (byte & 0x80) == 0; }));
}

bool Reader::Next() {
  if (in_.rest().empty()) return false;
  ReadField(0);
  if (type_ == WireType::kEndGroup) in_.Fail();
  return in_.ok();
}

void Reader::ReadField(int depth) {
  const uint32_t key = ReadVarint32(in_);
  const auto number = static_cast<int>(key >> 3);
  const auto type = static_cast<WireType>(key & 7);
  if (number == 0 || type > WireType::kFixed32 || depth > kMaxGroupDepth) {
    in_.Fail();
  } else if (type == WireType::kVarint) {
    value_ = in_.Unsigned();
  } else if (type == WireType::kFixed64) {
    value_ = in_.Word();
  } else if (type == WireType::kDelimited) {
    bytes_ = in_.Raw(ReadVarint32(in_));
  } else if (type == WireType::kFixed32) {
    in_.Raw(4);
  } else if (type == WireType::kStartGroup) {
    // No table has a group, so it is skipped.
    do {
      ReadField(depth + 1);
    } while (in_.ok() && type_ != WireType::kEndGroup);
    if (number_ != number) in_.Fail();
  }
  number_ = number;
  type_ = type;
}

}  // namespace tactus::netplay::wire
