// The datagram lane's cipher, from OpenSSL. This header includes none of OpenSSL's, so that the C client can
// use EvpAesGcm with a library that it loads at run time.
#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <utility>

#include "sim/netplay/datagrams/cipher.h"

namespace tactus {

// A netplay::CipherMaker, from the OpenSSL that is linked in.
std::unique_ptr<netplay::Cipher> MakeAesGcm(std::string_view key);

// AES-128-GCM by the EVP calls of OpenSSL 1.1.1 or 3. `Api` has those functions as members, under their own
// names.
template <class Api>
class EvpAesGcm final : public netplay::Cipher {
 public:
  // EVP_CTRL_AEAD_GET_TAG and EVP_CTRL_AEAD_SET_TAG.
  static constexpr int kGetTag = 0x10;
  static constexpr int kSetTag = 0x11;

  // Gives null if the key has the wrong size, or the library fails. `api` must outlive the cipher.
  static std::unique_ptr<Cipher> Create(const Api& api, std::string_view key) {
    std::unique_ptr<EvpAesGcm> cipher(new EvpAesGcm(api));
    if (!cipher->Check(cipher->SetKey(key))) return nullptr;
    return cipher;
  }

  EvpAesGcm(const EvpAesGcm&) = delete;
  ~EvpAesGcm() override { api_.EVP_CIPHER_CTX_free(context_); }

  bool Seal(const Nonce& nonce, std::string_view plain, char* out) override {
    return Check(Transform(nonce, plain, out, /*encrypt=*/1) && Finish() && Tag(kGetTag, out + plain.size()));
  }

  bool Open(const Nonce& nonce, std::string_view sealed, char* out) override {
    std::array<char, kTagBytes> tag{};
    sealed.copy(tag.data(), kTagBytes, sealed.size() - kTagBytes);
    sealed.remove_suffix(kTagBytes);
    return Check(Transform(nonce, sealed, out, /*encrypt=*/0) && Tag(kSetTag, tag.data()) && Finish());
  }

 private:
  explicit EvpAesGcm(const Api& api) : api_(api), context_(api.EVP_CIPHER_CTX_new()) {}

  bool SetKey(std::string_view key) {
    return context_ != nullptr && key.size() == kKeyBytes &&
           api_.EVP_CipherInit_ex(context_, api_.EVP_aes_128_gcm(), nullptr,
                                  reinterpret_cast<const unsigned char*>(key.data()), nullptr, 1) == 1;
  }

  bool Transform(const Nonce& nonce, std::string_view in, char* out, int encrypt) {
    int written = 0;
    return api_.EVP_CipherInit_ex(context_, nullptr, nullptr, nullptr, nonce.data(), encrypt) == 1 &&
           api_.EVP_CipherUpdate(context_, reinterpret_cast<unsigned char*>(out), &written,
                                 reinterpret_cast<const unsigned char*>(in.data()),
                                 static_cast<int>(in.size())) == 1;
  }

  // GCM has no padding, so this writes nothing.
  bool Finish() {
    unsigned char none = 0;
    int written = 0;
    return api_.EVP_CipherFinal_ex(context_, &none, &written) == 1;
  }

  bool Tag(int request, char* tag) {
    return api_.EVP_CIPHER_CTX_ctrl(context_, request, kTagBytes, tag) == 1;
  }

  // An error that is left in a thread's queue would fail the next TLS read on that thread.
  bool Check(bool succeeded) {
    if (!succeeded) api_.ERR_clear_error();
    return succeeded;
  }

  const Api& api_;
  const decltype(std::declval<Api>().EVP_CIPHER_CTX_new()) context_;
};

}  // namespace tactus
