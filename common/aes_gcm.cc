#include "common/aes_gcm.h"

#include <openssl/err.h>
#include <openssl/evp.h>

namespace tactus {
namespace {

struct LinkedEvp {
  static constexpr auto EVP_aes_128_gcm = ::EVP_aes_128_gcm;
  static constexpr auto EVP_CIPHER_CTX_new = ::EVP_CIPHER_CTX_new;
  static constexpr auto EVP_CIPHER_CTX_free = ::EVP_CIPHER_CTX_free;
  static constexpr auto EVP_CIPHER_CTX_ctrl = ::EVP_CIPHER_CTX_ctrl;
  static constexpr auto EVP_CipherInit_ex = ::EVP_CipherInit_ex;
  static constexpr auto EVP_CipherUpdate = ::EVP_CipherUpdate;
  static constexpr auto EVP_CipherFinal_ex = ::EVP_CipherFinal_ex;
  static constexpr auto ERR_clear_error = ::ERR_clear_error;
};

static_assert(EvpAesGcm<LinkedEvp>::kGetTag == EVP_CTRL_AEAD_GET_TAG);
static_assert(EvpAesGcm<LinkedEvp>::kSetTag == EVP_CTRL_AEAD_SET_TAG);

}  // namespace

std::unique_ptr<netplay::Cipher> MakeAesGcm(std::string_view key) {
  static constexpr LinkedEvp kApi;
  return EvpAesGcm<LinkedEvp>::Create(kApi, key);
}

}  // namespace tactus
