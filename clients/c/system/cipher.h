// The datagram lane's AES-128-GCM, from the system's own library.
#pragma once

#include "sim/netplay/datagrams/cipher.h"

namespace tactus::capi {

// The first call loads the library. Gives null if the system has none. Each system has its own definition.
netplay::CipherMaker FindSystemCipher();

}  // namespace tactus::capi
