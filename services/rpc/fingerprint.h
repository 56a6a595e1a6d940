#pragma once

#include <cstdint>
#include <string>

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/message.h"
#include "sim/base/hasher.h"

namespace tactus::rpc {

// Equal for equal messages of one type, whatever the order of their maps.
inline uint64_t Fingerprint(const google::protobuf::Message& message) {
  std::string bytes(message.GetTypeName());
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream output(&stream);
    output.SetSerializationDeterministic(true);
    message.SerializeToCodedStream(&output);
  }
  return HashBytes(bytes);
}

}  // namespace tactus::rpc
