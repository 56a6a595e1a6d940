// TLS on Linux, from the system's OpenSSL 1.1.1 or 3.
#if !defined(_WIN32) && !defined(__APPLE__)

#include <array>
#include <cstddef>
#include <cstdint>

#include "clients/c/system/system_library.h"
#include "clients/c/websocket/tls.h"

namespace tactus::capi {
namespace {

// These are the same in both versions, and are declared here so that a build needs the headers of neither.
// NOLINTBEGIN(readability-identifier-naming, google-runtime-int)
struct OpenSsl {
  static constexpr uint64_t kInitNoAtExit = 0x80000;
  static constexpr int kVerifyPeer = 1;
  static constexpr int kErrorWantRead = 2;
  static constexpr int kCtrlSetServerName = 55;
  static constexpr int kCtrlSetMinVersion = 123;
  static constexpr int kTls12 = 0x0303;
  static constexpr unsigned kNoPartialWildcards = 4;

  SystemLibrary library{"libssl.so.3", "libssl.so.1.1"};
  TACTUS_IMPORT(int, OPENSSL_init_ssl, uint64_t, const void*);
  TACTUS_IMPORT(const void*, TLS_client_method);
  TACTUS_IMPORT(void*, SSL_CTX_new, const void*);
  TACTUS_IMPORT(void, SSL_CTX_free, void*);
  TACTUS_IMPORT(int, SSL_CTX_set_default_verify_paths, void*);
  TACTUS_IMPORT(void*, SSL_CTX_get_cert_store, const void*);
  TACTUS_IMPORT(void*, SSL_new, void*);
  TACTUS_IMPORT(void, SSL_free, void*);
  TACTUS_IMPORT(long, SSL_ctrl, void*, int, long, const void*);
  TACTUS_IMPORT(void, SSL_set_verify, void*, int, void*);
  TACTUS_IMPORT(void*, SSL_get0_param, void*);
  TACTUS_IMPORT(void, SSL_set_bio, void*, void*, void*);
  TACTUS_IMPORT(int, SSL_connect, void*);
  TACTUS_IMPORT(int, SSL_read_ex, void*, void*, size_t, size_t*);
  TACTUS_IMPORT(int, SSL_write_ex, void*, const void*, size_t, size_t*);
  TACTUS_IMPORT(int, SSL_get_error, const void*, int);
  TACTUS_IMPORT(long, SSL_get_verify_result, const void*);
  TACTUS_IMPORT(const void*, BIO_s_mem);
  TACTUS_IMPORT(void*, BIO_new, const void*);
  TACTUS_IMPORT(void*, BIO_new_mem_buf, const void*, int);
  TACTUS_IMPORT(int, BIO_free, void*);
  TACTUS_IMPORT(int, BIO_read_ex, void*, void*, size_t, size_t*);
  TACTUS_IMPORT(int, BIO_write_ex, void*, const void*, size_t, size_t*);
  TACTUS_IMPORT(void*, PEM_read_bio_X509, void*, void*, void*, const void*);
  TACTUS_IMPORT(int, X509_STORE_add_cert, void*, void*);
  TACTUS_IMPORT(void, X509_free, void*);
  TACTUS_IMPORT(void, X509_VERIFY_PARAM_set_hostflags, void*, unsigned);
  TACTUS_IMPORT(int, X509_VERIFY_PARAM_set1_host, void*, const char*, size_t);
  TACTUS_IMPORT(int, X509_VERIFY_PARAM_set1_ip, void*, const void*, size_t);
  TACTUS_IMPORT(const char*, X509_verify_cert_error_string, long);
  TACTUS_IMPORT(unsigned long, ERR_get_error);
  TACTUS_IMPORT(const char*, ERR_reason_error_string, unsigned long);
  TACTUS_IMPORT(void, ERR_clear_error);
};
// NOLINTEND(readability-identifier-naming, google-runtime-int)

class OpenSslTls final : public Tls {
 public:
  explicit OpenSslTls(const OpenSsl& api) : api_(api) {}
  ~OpenSslTls() override {
    api_.SSL_free(ssl_);
    api_.SSL_CTX_free(context_);
  }

  Status Start(const TlsPeer& peer) {
    // A connection that was given up in its handshake can still be at work while the process exits.
    api_.OPENSSL_init_ssl(OpenSsl::kInitNoAtExit, nullptr);
    context_ = api_.SSL_CTX_new(api_.TLS_client_method());
    if (context_ == nullptr) return HandshakeFailed(Cause());
    TACTUS_RETURN_IF_ERROR(Trust(peer.authorities));
    ssl_ = api_.SSL_new(context_);
    if (ssl_ == nullptr) return HandshakeFailed(Cause());
    in_ = api_.BIO_new(api_.BIO_s_mem());
    out_ = api_.BIO_new(api_.BIO_s_mem());
    api_.SSL_set_bio(ssl_, in_, out_);
    api_.SSL_set_verify(ssl_, OpenSsl::kVerifyPeer, nullptr);
    const bool ready = in_ != nullptr && out_ != nullptr && Expect(peer) &&
                       api_.SSL_ctrl(ssl_, OpenSsl::kCtrlSetMinVersion, OpenSsl::kTls12, nullptr) == 1;
    return ready ? Status() : HandshakeFailed(Cause());
  }

  Result<bool> Handshake() override {
    TACTUS_RETURN_IF_ERROR(Feed());
    const int result = api_.SSL_connect(ssl_);
    if (result != 1 && api_.SSL_get_error(ssl_, result) != OpenSsl::kErrorWantRead) {
      const auto verdict = api_.SSL_get_verify_result(ssl_);
      return verdict != 0 ? CertificateRefused(api_.X509_verify_cert_error_string(verdict))
                          : HandshakeFailed(Cause());
    }
    Drain();
    return result == 1;
  }

  Status Decrypt(std::string& plain) override {
    TACTUS_RETURN_IF_ERROR(Feed());
    for (size_t size = 0; api_.SSL_read_ex(ssl_, chunk_.data(), chunk_.size(), &size) == 1;)
      plain.append(chunk_.data(), size);
    if (api_.SSL_get_error(ssl_, 0) != OpenSsl::kErrorWantRead) return TlsEnded(Cause());
    Drain();
    return {};
  }

  Status Encrypt(std::string_view plain) override {
    if (size_t size = 0; api_.SSL_write_ex(ssl_, plain.data(), plain.size(), &size) != 1)
      return TlsEnded(Cause());
    Drain();
    return {};
  }

 private:
  Status Trust(const std::string& authorities) {
    if (authorities.empty())
      return api_.SSL_CTX_set_default_verify_paths(context_) == 1 ? Status() : HandshakeFailed(Cause());
    void* text = api_.BIO_new_mem_buf(authorities.c_str(), -1);
    if (text == nullptr) return HandshakeFailed(Cause());
    int added = 0;
    // With an empty password, OpenSSL never asks for one on the terminal.
    while (void* certificate = api_.PEM_read_bio_X509(text, nullptr, nullptr, "")) {
      added += api_.X509_STORE_add_cert(api_.SSL_CTX_get_cert_store(context_), certificate);
      api_.X509_free(certificate);
    }
    api_.BIO_free(text);
    return added > 0 ? Status() : NoAuthorities();
  }

  bool Expect(const TlsPeer& peer) {
    void* checks = api_.SSL_get0_param(ssl_);
    if (!peer.address.empty())
      return api_.X509_VERIFY_PARAM_set1_ip(checks, peer.address.data(), peer.address.size()) == 1;
    api_.X509_VERIFY_PARAM_set_hostflags(checks, OpenSsl::kNoPartialWildcards);
    return api_.X509_VERIFY_PARAM_set1_host(checks, peer.host.data(), peer.host.size()) == 1 &&
           api_.SSL_ctrl(ssl_, OpenSsl::kCtrlSetServerName, 0, peer.host.c_str()) == 1;
  }

  Status Feed() {
    api_.ERR_clear_error();
    size_t size = 0;
    if (!received.empty() && api_.BIO_write_ex(in_, received.data(), received.size(), &size) != 1)
      return TlsEnded(Cause());
    received.clear();
    return {};
  }

  void Drain() {
    for (size_t size = 0; api_.BIO_read_ex(out_, chunk_.data(), chunk_.size(), &size) == 1;)
      to_send.append(chunk_.data(), size);
  }

  std::string Cause() const {
    const auto error = api_.ERR_get_error();
    if (error == 0) return "the server closed it";
    const char* reason = api_.ERR_reason_error_string(error);
    return reason != nullptr ? reason : "OpenSSL's error " + std::to_string(error);
  }

  const OpenSsl& api_;
  void* context_ = nullptr;
  void* ssl_ = nullptr;
  // `ssl_` owns both.
  void* in_ = nullptr;
  void* out_ = nullptr;
  std::array<char, 16384> chunk_{};
};

}  // namespace

Result<std::unique_ptr<Tls>> StartTls(const TlsPeer& peer) {
  static const OpenSsl kApi;
  if (!kApi.library.complete())
    return FailedPrecondition(
        "TLS needs the system's OpenSSL: install libssl.so.3, or 1.1.1's libssl.so.1.1");
  auto tls = std::make_unique<OpenSslTls>(kApi);
  TACTUS_RETURN_IF_ERROR(tls->Start(peer));
  return tls;
}

}  // namespace tactus::capi

#endif
