#pragma once

#include <memory>
#include <string_view>

#include "sim/netplay/datagrams/cipher.h"

namespace tactus {

// A netplay::CipherMaker, from OpenSSL.
std::unique_ptr<netplay::Cipher> MakeAesGcm(std::string_view key);

}  // namespace tactus
