// AES-GCM on macOS, from CommonCrypto.
#ifdef __APPLE__

#include <array>
#include <cstddef>
#include <cstdint>

#include "clients/c/system/cipher.h"
#include "clients/c/system/system_library.h"

namespace tactus::capi {
namespace {

// libSystem has exported these since macOS 10.13, but only Apple's private CommonCryptorSPI.h declares them.
// Each takes the algorithm; the key, the nonce, the associated data and the input, each with its size; the
// output; and the tag with its size.
struct CommonCrypto {
  static constexpr uint32_t kAes = 0;
  static constexpr int32_t kSuccess = 0;

  SystemLibrary library{"/usr/lib/libSystem.B.dylib"};
  TACTUS_IMPORT(int32_t, CCCryptorGCMOneshotEncrypt, uint32_t, const void*, size_t, const void*, size_t,
                const void*, size_t, const void*, size_t, void*, void*, size_t);
  TACTUS_IMPORT(int32_t, CCCryptorGCMOneshotDecrypt, uint32_t, const void*, size_t, const void*, size_t,
                const void*, size_t, const void*, size_t, void*, const void*, size_t);
};

class CommonCryptoAesGcm final : public netplay::Cipher {
 public:
  CommonCryptoAesGcm(const CommonCrypto& api, std::string_view key) : api_(api) {
    key.copy(key_.data(), key_.size());
  }

  bool Seal(const Nonce& nonce, std::string_view plain, char* out) override {
    return api_.CCCryptorGCMOneshotEncrypt(CommonCrypto::kAes, key_.data(), key_.size(), nonce.data(),
                                           nonce.size(), nullptr, 0, plain.data(), plain.size(), out,
                                           out + plain.size(), kTagBytes) == CommonCrypto::kSuccess;
  }

  bool Open(const Nonce& nonce, std::string_view sealed, char* out) override {
    const size_t size = sealed.size() - kTagBytes;
    return api_.CCCryptorGCMOneshotDecrypt(CommonCrypto::kAes, key_.data(), key_.size(), nonce.data(),
                                           nonce.size(), nullptr, 0, sealed.data(), size, out,
                                           sealed.data() + size, kTagBytes) == CommonCrypto::kSuccess;
  }

 private:
  const CommonCrypto& api_;
  std::array<char, kKeyBytes> key_{};
};

}  // namespace

netplay::CipherMaker FindSystemCipher() {
  static const CommonCrypto kApi;
  if (!kApi.library.complete()) return nullptr;
  return [](std::string_view key) -> std::unique_ptr<netplay::Cipher> {
    if (key.size() != netplay::Cipher::kKeyBytes) return nullptr;
    return std::make_unique<CommonCryptoAesGcm>(kApi, key);
  };
}

}  // namespace tactus::capi

#endif
