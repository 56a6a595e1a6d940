// TLS 1.2 on macOS, from Secure Transport.
#ifdef __APPLE__

#include <array>
#include <cstddef>
#include <cstdint>

#include "clients/c/system/system_library.h"
#include "clients/c/websocket/tls.h"

namespace tactus::capi {
namespace {

// These are declared here, so that a build needs no Apple SDK.
struct Security {
  using Ref = const void*;
  using OSStatus = int32_t;
  using ReadFunction = OSStatus (*)(void* connection, void* data, size_t* size);
  using WriteFunction = OSStatus (*)(void* connection, const void* data, size_t* size);

  static constexpr int kClientSide = 1;
  static constexpr int kStreamType = 0;
  static constexpr int kTls12 = 8;
  static constexpr int kBreakOnServerAuth = 0;
  static constexpr uint32_t kUtf8 = 0x08000100;
  static constexpr OSStatus kWouldBlock = -9803;
  static constexpr OSStatus kPeerAuthCompleted = -9841;

  SystemLibrary library{"/System/Library/Frameworks/Security.framework/Security"};
  TACTUS_IMPORT(Ref, SSLCreateContext, Ref, int, int);
  TACTUS_IMPORT(OSStatus, SSLSetIOFuncs, Ref, ReadFunction, WriteFunction);
  TACTUS_IMPORT(OSStatus, SSLSetConnection, Ref, void*);
  TACTUS_IMPORT(OSStatus, SSLSetProtocolVersionMin, Ref, int);
  TACTUS_IMPORT(OSStatus, SSLSetPeerDomainName, Ref, const char*, size_t);
  TACTUS_IMPORT(OSStatus, SSLSetSessionOption, Ref, int, unsigned char);
  TACTUS_IMPORT(OSStatus, SSLHandshake, Ref);
  TACTUS_IMPORT(OSStatus, SSLCopyPeerTrust, Ref, Ref*);
  TACTUS_IMPORT(OSStatus, SSLRead, Ref, void*, size_t, size_t*);
  TACTUS_IMPORT(OSStatus, SSLWrite, Ref, const void*, size_t, size_t*);
  TACTUS_IMPORT(OSStatus, SecItemImport, Ref, Ref, uint32_t*, uint32_t*, uint32_t, const void*, Ref, Ref*);
  TACTUS_IMPORT(Ref, SecPolicyCreateSSL, unsigned char, Ref);
  TACTUS_IMPORT(OSStatus, SecTrustSetPolicies, Ref, Ref);
  TACTUS_IMPORT(OSStatus, SecTrustSetAnchorCertificates, Ref, Ref);
  TACTUS_IMPORT(bool, SecTrustEvaluateWithError, Ref, Ref*);
  TACTUS_IMPORT(Ref, CFDataCreate, Ref, const void*, long);
  TACTUS_IMPORT(long, CFArrayGetCount, Ref);
  TACTUS_IMPORT(Ref, CFStringCreateWithCString, Ref, const char*, uint32_t);
  TACTUS_IMPORT(unsigned char, CFStringGetCString, Ref, char*, long, uint32_t);
  TACTUS_IMPORT(Ref, CFErrorCopyDescription, Ref);
  TACTUS_IMPORT(void, CFRelease, Ref);
};

std::string Describe(Security::OSStatus status) {
  return "Secure Transport's error " + std::to_string(status);
}

class SecureTransportTls final : public Tls {
 public:
  explicit SecureTransportTls(const Security& api) : api_(api) {}

  Status Start(const TlsPeer& peer) {
    if (!peer.authorities.empty()) TACTUS_RETURN_IF_ERROR(Trust(peer.authorities));
    const Owned host = Own(api_.CFStringCreateWithCString(nullptr, peer.host.c_str(), Security::kUtf8));
    if (host != nullptr) policy_ = Own(api_.SecPolicyCreateSSL(/*server=*/1, host.get()));
    context_ = Own(api_.SSLCreateContext(nullptr, Security::kClientSide, Security::kStreamType));
    const Security::Ref context = context_.get();
    const bool ready = policy_ != nullptr && context != nullptr &&
                       api_.SSLSetIOFuncs(context, Read, Write) == 0 &&
                       api_.SSLSetConnection(context, static_cast<Tls*>(this)) == 0 &&
                       api_.SSLSetProtocolVersionMin(context, Security::kTls12) == 0 &&
                       api_.SSLSetSessionOption(context, Security::kBreakOnServerAuth, 1) == 0 &&
                       (!peer.address.empty() ||
                        api_.SSLSetPeerDomainName(context, peer.host.data(), peer.host.size()) == 0);
    return ready ? Status() : HandshakeFailed("Secure Transport did not start");
  }

  Result<bool> Handshake() override {
    Security::OSStatus status = api_.SSLHandshake(context_.get());
    if (status == Security::kPeerAuthCompleted) {
      TACTUS_RETURN_IF_ERROR(Verify());
      verified_ = true;
      status = api_.SSLHandshake(context_.get());
    }
    if (status == Security::kWouldBlock) return false;
    if (status != 0) return HandshakeFailed(Describe(status));
    if (!verified_) return CertificateRefused("it showed none");
    return true;
  }

  Status Decrypt(std::string& plain) override {
    while (true) {
      size_t size = 0;
      const Security::OSStatus status = api_.SSLRead(context_.get(), chunk_.data(), chunk_.size(), &size);
      plain.append(chunk_.data(), size);
      if (status != 0 && status != Security::kWouldBlock) return TlsEnded(Describe(status));
      if (size == 0 && status != 0) return {};
    }
  }

  Status Encrypt(std::string_view plain) override {
    for (size_t size = 0; !plain.empty(); plain.remove_prefix(size)) {
      const Security::OSStatus status = api_.SSLWrite(context_.get(), plain.data(), plain.size(), &size);
      if (status != 0) return TlsEnded(Describe(status));
    }
    return {};
  }

 private:
  using Owned = std::unique_ptr<const void, void (*)(Security::Ref)>;

  Owned Own(Security::Ref object) const { return {object, api_.CFRelease}; }

  static Security::OSStatus Read(void* connection, void* data, size_t* size) {
    std::string& bytes = static_cast<Tls*>(connection)->received;
    const size_t wanted = *size;
    *size = bytes.copy(static_cast<char*>(data), wanted);
    bytes.erase(0, *size);
    return *size == wanted ? 0 : Security::kWouldBlock;
  }

  static Security::OSStatus Write(void* connection, const void* data, size_t* size) {
    static_cast<Tls*>(connection)->to_send.append(static_cast<const char*>(data), *size);
    return 0;
  }

  Status Trust(const std::string& authorities) {
    const Owned text = Own(api_.CFDataCreate(nullptr, authorities.data(), std::ssize(authorities)));
    Security::Ref items = nullptr;
    if (text != nullptr)
      api_.SecItemImport(text.get(), nullptr, nullptr, nullptr, 0, nullptr, nullptr, &items);
    anchors_ = Own(items);
    return items != nullptr && api_.CFArrayGetCount(items) > 0 ? Status() : NoAuthorities();
  }

  Status Verify() {
    Security::Ref shown = nullptr;
    api_.SSLCopyPeerTrust(context_.get(), &shown);
    const Owned trust = Own(shown);
    // Anchors that are set take the place of the system's.
    if (shown == nullptr || api_.SecTrustSetPolicies(shown, policy_.get()) != 0 ||
        (anchors_ != nullptr && api_.SecTrustSetAnchorCertificates(shown, anchors_.get()) != 0))
      return CertificateRefused("it cannot be verified");
    Security::Ref failure = nullptr;
    if (api_.SecTrustEvaluateWithError(shown, &failure)) return {};
    const Owned error = Own(failure);
    const Owned cause = Own(failure == nullptr ? nullptr : api_.CFErrorCopyDescription(failure));
    const bool described =
        cause != nullptr &&
        api_.CFStringGetCString(cause.get(), chunk_.data(), std::ssize(chunk_), Security::kUtf8) != 0;
    return CertificateRefused(described ? chunk_.data() : "it is not trusted");
  }

  const Security& api_;
  Owned policy_ = Own(nullptr);
  // Null for those that the system trusts.
  Owned anchors_ = Own(nullptr);
  Owned context_ = Own(nullptr);
  bool verified_ = false;
  std::array<char, 16384> chunk_{};
};

}  // namespace

Result<std::unique_ptr<Tls>> StartTls(const TlsPeer& peer) {
  static const Security kApi;
  if (!kApi.library.complete())
    return FailedPrecondition("TLS needs Secure Transport, which this macOS lacks");
  auto tls = std::make_unique<SecureTransportTls>(kApi);
  TACTUS_RETURN_IF_ERROR(tls->Start(peer));
  return tls;
}

}  // namespace tactus::capi

#endif
