// Ownership and PEM text for OpenSSL's objects.
#pragma once

#include <openssl/bio.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <memory>
#include <string>
#include <string_view>

namespace tactus::openssl {

template <auto kFree>
struct Free {
  void operator()(auto* object) const { kFree(object); }
};
template <class T, auto kFree>
using Owned = std::unique_ptr<T, Free<kFree>>;

using Bio = Owned<BIO, BIO_free>;
using Certificate = Owned<X509, X509_free>;
using Key = Owned<EVP_PKEY, EVP_PKEY_free>;

// An error that is left in a thread's queue would fail the next TLS read on that thread.
struct ErrorScope {
  ~ErrorScope() { ERR_clear_error(); }
};

// The text must outlive it.
inline Bio Reading(std::string_view text) {
  return Bio(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

// What `write` puts in a BIO.
template <class Fn>
std::string Written(Fn write) {
  const Bio bio(BIO_new(BIO_s_mem()));
  write(bio.get());
  char* data = nullptr;
  const auto length = static_cast<size_t>(BIO_get_mem_data(bio.get(), &data));
  return {data, length};
}

// Without this, OpenSSL asks at the terminal.
inline int NoPassword(char*, int, int, void*) { return -1; }

// These give null if the text has none.
inline Key ReadPrivateKey(std::string_view pem) {
  return Key(PEM_read_bio_PrivateKey(Reading(pem).get(), nullptr, NoPassword, nullptr));
}
inline Key ReadPublicKey(std::string_view pem) {
  return Key(PEM_read_bio_PUBKEY(Reading(pem).get(), nullptr, NoPassword, nullptr));
}

inline std::string PrivatePem(const Key& key) {
  return Written(
      [&](BIO* bio) { PEM_write_bio_PrivateKey(bio, key.get(), nullptr, nullptr, 0, nullptr, nullptr); });
}
inline std::string PublicPem(const Key& key) {
  return Written([&](BIO* bio) { PEM_write_bio_PUBKEY(bio, key.get()); });
}

}  // namespace tactus::openssl
