#include "common/aes_gcm.h"

#include <openssl/evp.h>

#include <array>
#include <utility>

#include "common/openssl.h"

namespace tactus {
namespace {

using Context = openssl::Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free>;

class AesGcm final : public netplay::Cipher {
 public:
  explicit AesGcm(Context context) : context_(std::move(context)) {}

  bool Seal(const Nonce& nonce, std::string_view plain, char* out) override {
    return Transform(nonce, plain, out, /*encrypt=*/1) && Finish() &&
           Tag(EVP_CTRL_AEAD_GET_TAG, out + plain.size());
  }

  bool Open(const Nonce& nonce, std::string_view sealed, char* out) override {
    std::array<char, kTagBytes> tag{};
    sealed.copy(tag.data(), kTagBytes, sealed.size() - kTagBytes);
    sealed.remove_suffix(kTagBytes);
    if (Transform(nonce, sealed, out, /*encrypt=*/0) && Tag(EVP_CTRL_AEAD_SET_TAG, tag.data()) && Finish())
      return true;
    const openssl::ErrorScope errors;
    return false;
  }

 private:
  bool Transform(const Nonce& nonce, std::string_view in, char* out, int encrypt) {
    int written = 0;
    return EVP_CipherInit_ex(context_.get(), nullptr, nullptr, nullptr, nonce.data(), encrypt) == 1 &&
           EVP_CipherUpdate(context_.get(), reinterpret_cast<unsigned char*>(out), &written,
                            reinterpret_cast<const unsigned char*>(in.data()),
                            static_cast<int>(in.size())) == 1;
  }

  // GCM has no padding, so this writes nothing.
  bool Finish() {
    unsigned char none = 0;
    int written = 0;
    return EVP_CipherFinal_ex(context_.get(), &none, &written) == 1;
  }

  bool Tag(int request, char* tag) {
    return EVP_CIPHER_CTX_ctrl(context_.get(), request, kTagBytes, tag) == 1;
  }

  Context context_;
};

}  // namespace

std::unique_ptr<netplay::Cipher> MakeAesGcm(std::string_view key) {
  const openssl::ErrorScope errors;
  Context context(EVP_CIPHER_CTX_new());
  if (context == nullptr || key.size() != netplay::Cipher::kKeyBytes ||
      EVP_EncryptInit_ex(context.get(), EVP_aes_128_gcm(), nullptr,
                         reinterpret_cast<const unsigned char*>(key.data()), nullptr) != 1)
    return nullptr;
  return std::make_unique<AesGcm>(std::move(context));
}

}  // namespace tactus
