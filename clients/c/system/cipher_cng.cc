// AES-GCM on Windows, from CNG.
#ifdef _WIN32

#include "clients/c/system/cipher.h"
#include "clients/c/system/system_library.h"
// This needs windows.h, which system_library.h includes.
#include <bcrypt.h>

namespace tactus::capi {
namespace {

// CNG takes even its inputs as pointers to what it could change.
PUCHAR AsBytes(const void* bytes) { return static_cast<PUCHAR>(const_cast<void*>(bytes)); }

struct Cng {
  // Gives null if it fails.
  BCRYPT_ALG_HANDLE OpenAesGcm() const {
    BCRYPT_ALG_HANDLE aes = nullptr;
    if (!library.complete() || open_algorithm(&aes, BCRYPT_AES_ALGORITHM, nullptr, 0) != 0) return nullptr;
    if (set_property(aes, BCRYPT_CHAINING_MODE, AsBytes(BCRYPT_CHAIN_MODE_GCM), sizeof BCRYPT_CHAIN_MODE_GCM,
                     0) == 0)
      return aes;
    close_algorithm(aes, 0);
    return nullptr;
  }

  SystemLibrary library{"bcrypt.dll"};
  decltype(&BCryptOpenAlgorithmProvider) open_algorithm = library.Find("BCryptOpenAlgorithmProvider");
  decltype(&BCryptCloseAlgorithmProvider) close_algorithm = library.Find("BCryptCloseAlgorithmProvider");
  decltype(&BCryptSetProperty) set_property = library.Find("BCryptSetProperty");
  decltype(&BCryptGenerateSymmetricKey) generate_key = library.Find("BCryptGenerateSymmetricKey");
  decltype(&BCryptDestroyKey) destroy_key = library.Find("BCryptDestroyKey");
  decltype(&BCryptEncrypt) encrypt = library.Find("BCryptEncrypt");
  decltype(&BCryptDecrypt) decrypt = library.Find("BCryptDecrypt");
  // Opening a provider is slow, so all keys share one for the rest of the process's life.
  BCRYPT_ALG_HANDLE aes_gcm = OpenAesGcm();
};

class CngAesGcm final : public netplay::Cipher {
 public:
  // It takes the key over.
  CngAesGcm(const Cng& api, BCRYPT_KEY_HANDLE key) : api_(api), key_(key) {}
  CngAesGcm(const CngAesGcm&) = delete;
  ~CngAesGcm() override { api_.destroy_key(key_); }

  bool Seal(const Nonce& nonce, std::string_view plain, char* out) override {
    return Transform(api_.encrypt, nonce, plain, out, out + plain.size());
  }

  bool Open(const Nonce& nonce, std::string_view sealed, char* out) override {
    sealed.remove_suffix(kTagBytes);
    return Transform(api_.decrypt, nonce, sealed, out, sealed.data() + sealed.size());
  }

 private:
  // BCryptEncrypt writes the tag, and BCryptDecrypt checks it.
  bool Transform(decltype(Cng::encrypt) call, const Nonce& nonce, std::string_view in, char* out,
                 const char* tag) {
    BCRYPT_AUTHENTICATED_CIPHER_MODE_INFO mode;
    BCRYPT_INIT_AUTH_MODE_INFO(mode);
    mode.pbNonce = AsBytes(nonce.data());
    mode.cbNonce = static_cast<ULONG>(nonce.size());
    mode.pbTag = AsBytes(tag);
    mode.cbTag = kTagBytes;
    const auto size = static_cast<ULONG>(in.size());
    ULONG written = 0;
    return call(key_, AsBytes(in.data()), size, &mode, nullptr, 0, AsBytes(out), size, &written, 0) == 0;
  }

  const Cng& api_;
  const BCRYPT_KEY_HANDLE key_;
};

}  // namespace

netplay::CipherMaker FindSystemCipher() {
  static const Cng kApi;
  if (kApi.aes_gcm == nullptr) return nullptr;
  return [](std::string_view key) -> std::unique_ptr<netplay::Cipher> {
    constexpr ULONG kSize = netplay::Cipher::kKeyBytes;
    BCRYPT_KEY_HANDLE handle = nullptr;
    // With no buffer for the key's object, CNG allocates one.
    if (key.size() != kSize ||
        kApi.generate_key(kApi.aes_gcm, &handle, nullptr, 0, AsBytes(key.data()), kSize, 0) != 0)
      return nullptr;
    return std::make_unique<CngAesGcm>(kApi, handle);
  };
}

}  // namespace tactus::capi

#endif
