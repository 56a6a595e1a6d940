// AES-GCM on Linux, from the system's OpenSSL 1.1.1 or 3.
#if !defined(_WIN32) && !defined(__APPLE__)

#include <cstdint>

#include "clients/c/system/cipher.h"
#include "clients/c/system/system_library.h"
#include "common/aes_gcm.h"

namespace tactus::capi {
namespace {

// These are the same in both versions, and are declared here so that a build needs the headers of neither.
struct LibCrypto {
  static constexpr uint64_t kInitNoAtExit = 0x80000;

  SystemLibrary library{"libcrypto.so.3", "libcrypto.so.1.1"};
  TACTUS_IMPORT(int, OPENSSL_init_crypto, uint64_t, const void*);
  TACTUS_IMPORT(const void*, EVP_aes_128_gcm);
  TACTUS_IMPORT(void*, EVP_CIPHER_CTX_new);
  TACTUS_IMPORT(void, EVP_CIPHER_CTX_free, void*);
  TACTUS_IMPORT(int, EVP_CIPHER_CTX_ctrl, void*, int, int, void*);
  TACTUS_IMPORT(int, EVP_CipherInit_ex, void*, const void*, void*, const unsigned char*, const unsigned char*,
                int);
  TACTUS_IMPORT(int, EVP_CipherUpdate, void*, unsigned char*, int*, const unsigned char*, int);
  TACTUS_IMPORT(int, EVP_CipherFinal_ex, void*, unsigned char*, int*);
  TACTUS_IMPORT(void, ERR_clear_error);
};

}  // namespace

netplay::CipherMaker FindSystemCipher() {
  static const LibCrypto kApi;
  // Only the first use of OpenSSL can turn its clean-up at exit off, which the TLS needs.
  if (!kApi.library.complete() || kApi.OPENSSL_init_crypto(LibCrypto::kInitNoAtExit, nullptr) != 1)
    return nullptr;
  return [](std::string_view key) { return EvpAesGcm<LibCrypto>::Create(kApi, key); };
}

}  // namespace tactus::capi

#endif
