// TLS 1.2 on Windows, from Schannel. CryptoAPI verifies the certificate.
#ifdef _WIN32

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define SECURITY_WIN32
#include <windows.h>
// These need windows.h.
#include <schannel.h>
#include <security.h>
#include <wincrypt.h>

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <span>

#include "clients/c/websocket/tls.h"

namespace tactus::capi {
namespace {

// Calls a function of Windows with a handle when it goes.
template <class Handle, auto kFree>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, decltype([](Handle handle) { kFree(handle); })>;

void CloseStore(HCERTSTORE store) { CertCloseStore(store, 0); }
void FreeEngine(HCERTCHAINENGINE engine) { CertFreeCertificateChainEngine(engine); }
void FreeChain(PCCERT_CHAIN_CONTEXT chain) { CertFreeCertificateChain(chain); }
void FreeCertificate(PCCERT_CONTEXT certificate) { CertFreeCertificateContext(certificate); }
void FreeNames(CERT_ALT_NAME_INFO* names) { LocalFree(names); }

std::string Describe(DWORD error) {
  switch (static_cast<HRESULT>(error)) {
    case CERT_E_CN_NO_MATCH:
      return "hostname mismatch";
    case CERT_E_EXPIRED:
      return "it has expired, or is not valid yet";
    case CERT_E_UNTRUSTEDROOT:
    case CERT_E_CHAINING:
      return "its issuer is not trusted";
    case SEC_E_INVALID_TOKEN:
      return "the server's answer is not TLS";
    case SEC_I_CONTEXT_EXPIRED:
      return "the server closed it";
    default:
      char text[32];
      std::snprintf(text, sizeof text, "Windows error 0x%08lX", error);
      return text;
  }
}

// Null if the system lacks it. The library is loaded only now, and stays.
const SecurityFunctionTableW* LoadSecurityFunctions() {
  const HMODULE library = LoadLibraryExW(L"secur32.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  const FARPROC init = library == nullptr ? nullptr : GetProcAddress(library, "InitSecurityInterfaceW");
  return init == nullptr ? nullptr : reinterpret_cast<INIT_SECURITY_INTERFACE_W>(init)();
}

// Gives whether the text had any.
bool AddCertificates(std::string_view pem, HCERTSTORE store) {
  constexpr std::string_view kBegin = "-----BEGIN CERTIFICATE-----";
  bool added = false;
  for (size_t at = pem.find(kBegin); at != pem.npos; at = pem.find(kBegin, at)) {
    at += kBegin.size();
    const std::string base64(pem.substr(at, pem.find('-', at) - at));
    std::string der(base64.size(), '\0');
    auto* bytes = reinterpret_cast<BYTE*>(der.data());
    auto size = static_cast<DWORD>(der.size());
    added |= CryptStringToBinaryA(base64.c_str(), 0, CRYPT_STRING_BASE64, bytes, &size, nullptr, nullptr) &&
             CertAddEncodedCertificateToStore(store, X509_ASN_ENCODING, bytes, size, CERT_STORE_ADD_ALWAYS,
                                              nullptr);
  }
  return added;
}

// Not every Windows looks at a certificate's addresses.
bool IsForAddress(const CERT_INFO& certificate, std::string_view address) {
  const CERT_EXTENSION* extension =
      CertFindExtension(szOID_SUBJECT_ALT_NAME2, certificate.cExtension, certificate.rgExtension);
  CERT_ALT_NAME_INFO* decoded = nullptr;
  DWORD size = 0;
  if (extension == nullptr ||
      !CryptDecodeObjectEx(X509_ASN_ENCODING, X509_ALTERNATE_NAME, extension->Value.pbData,
                           extension->Value.cbData, CRYPT_DECODE_ALLOC_FLAG, nullptr, &decoded, &size))
    return false;
  const Owned<CERT_ALT_NAME_INFO*, FreeNames> names(decoded);
  return std::ranges::any_of(
      std::span(names->rgAltEntry, names->cAltEntry), [&](const CERT_ALT_NAME_ENTRY& name) {
        return name.dwAltNameChoice == CERT_ALT_NAME_IP_ADDRESS &&
               address == std::string_view(reinterpret_cast<const char*>(name.IPAddress.pbData),
                                           name.IPAddress.cbData);
      });
}

template <size_t kCount>
SecBufferDesc ListOf(SecBuffer (&buffers)[kCount]) {
  return {SECBUFFER_VERSION, kCount, buffers};
}

class SchannelTls final : public Tls {
 public:
  SchannelTls(const SecurityFunctionTableW& api, const TlsPeer& peer)
      : api_(api), host_(peer.host.begin(), peer.host.end()), address_(peer.address) {
    SecInvalidateHandle(&credentials_);
    SecInvalidateHandle(&context_);
  }
  ~SchannelTls() override {
    if (SecIsValidHandle(&context_)) api_.DeleteSecurityContext(&context_);
    if (SecIsValidHandle(&credentials_)) api_.FreeCredentialsHandle(&credentials_);
  }

  Status Start(const std::string& authorities) {
    if (!authorities.empty()) TACTUS_RETURN_IF_ERROR(Trust(authorities));
    SCHANNEL_CRED options = {};
    options.dwVersion = SCHANNEL_CRED_VERSION;
    options.grbitEnabledProtocols = SP_PROT_TLS1_2_CLIENT;
    options.dwFlags = SCH_CRED_MANUAL_CRED_VALIDATION | SCH_CRED_NO_DEFAULT_CREDS | SCH_USE_STRONG_CRYPTO;
    wchar_t package[] = UNISP_NAME_W;
    const SECURITY_STATUS status = api_.AcquireCredentialsHandleW(
        nullptr, package, SECPKG_CRED_OUTBOUND, nullptr, &options, nullptr, nullptr, &credentials_, nullptr);
    return status == SEC_E_OK ? Status() : HandshakeFailed(Describe(status));
  }

  Result<bool> Handshake() override {
    SECURITY_STATUS status = Negotiate();
    while (status == SEC_I_CONTINUE_NEEDED && !received.empty()) status = Negotiate();
    if (status == SEC_I_CONTINUE_NEEDED || status == SEC_E_INCOMPLETE_MESSAGE) return false;
    if (status == SEC_E_OK)
      status = api_.QueryContextAttributesW(&context_, SECPKG_ATTR_STREAM_SIZES, &sizes_);
    if (status != SEC_E_OK) return HandshakeFailed(Describe(status));
    TACTUS_RETURN_IF_ERROR(Verify());
    return true;
  }

  Status Decrypt(std::string& plain) override {
    while (!received.empty()) {
      SecBuffer buffers[4] = {{static_cast<ULONG>(received.size()), SECBUFFER_DATA, received.data()}};
      SecBufferDesc list = ListOf(buffers);
      const SECURITY_STATUS status = api_.DecryptMessage(&context_, &list, 0, nullptr);
      if (status == SEC_E_INCOMPLETE_MESSAGE) break;
      if (status != SEC_E_OK) return TlsEnded(Describe(status));
      for (const SecBuffer& buffer : buffers) {
        if (buffer.BufferType == SECBUFFER_DATA)
          plain.append(static_cast<const char*>(buffer.pvBuffer), buffer.cbBuffer);
      }
      KeepUnused(buffers);
    }
    return {};
  }

  Status Encrypt(std::string_view plain) override {
    while (!plain.empty()) {
      const auto size = static_cast<ULONG>(std::min<size_t>(plain.size(), sizes_.cbMaximumMessage));
      const size_t start = to_send.size();
      to_send.append(sizes_.cbHeader, '\0').append(plain.substr(0, size)).append(sizes_.cbTrailer, '\0');
      plain.remove_prefix(size);
      char* record = to_send.data() + start;
      SecBuffer buffers[4] = {{sizes_.cbHeader, SECBUFFER_STREAM_HEADER, record},
                              {size, SECBUFFER_DATA, record + sizes_.cbHeader},
                              {sizes_.cbTrailer, SECBUFFER_STREAM_TRAILER, record + sizes_.cbHeader + size}};
      SecBufferDesc list = ListOf(buffers);
      const SECURITY_STATUS status = api_.EncryptMessage(&context_, 0, &list, 0);
      if (status != SEC_E_OK) return TlsEnded(Describe(status));
      to_send.resize(start + buffers[0].cbBuffer + buffers[1].cbBuffer + buffers[2].cbBuffer);
    }
    return {};
  }

 private:
  Status Trust(const std::string& authorities) {
    roots_.reset(CertOpenStore(CERT_STORE_PROV_MEMORY, 0, 0, 0, nullptr));
    if (roots_ == nullptr || !AddCertificates(authorities, roots_.get())) return NoAuthorities();
    // Wine takes only the size that this had in Windows 7.
    CERT_CHAIN_ENGINE_CONFIG config = {offsetof(CERT_CHAIN_ENGINE_CONFIG, hExclusiveTrustedPeople) +
                                       sizeof(HCERTSTORE)};
    config.hExclusiveRoot = roots_.get();
    HCERTCHAINENGINE engine = nullptr;
    if (!CertCreateCertificateChainEngine(&config, &engine)) return HandshakeFailed(Describe(GetLastError()));
    engine_.reset(engine);
    return {};
  }

  // One step of the handshake.
  SECURITY_STATUS Negotiate() {
    constexpr ULONG kFlags = ISC_REQ_STREAM | ISC_REQ_CONFIDENTIALITY | ISC_REQ_REPLAY_DETECT |
                             ISC_REQ_SEQUENCE_DETECT | ISC_REQ_ALLOCATE_MEMORY | ISC_REQ_USE_SUPPLIED_CREDS;
    const bool is_first = !SecIsValidHandle(&context_);
    SecBuffer in[2] = {{static_cast<ULONG>(received.size()), SECBUFFER_TOKEN, received.data()}};
    SecBuffer out[1] = {{0, SECBUFFER_TOKEN, nullptr}};
    SecBufferDesc in_list = ListOf(in);
    SecBufferDesc out_list = ListOf(out);
    ULONG granted = 0;
    const SECURITY_STATUS status = api_.InitializeSecurityContextW(
        &credentials_, is_first ? nullptr : &context_, host_.data(), kFlags, 0, 0,
        is_first ? nullptr : &in_list, 0, &context_, &out_list, &granted, nullptr);
    if (out[0].pvBuffer != nullptr) {
      if (status != SEC_E_INCOMPLETE_MESSAGE)
        to_send.append(static_cast<const char*>(out[0].pvBuffer), out[0].cbBuffer);
      api_.FreeContextBuffer(out[0].pvBuffer);
    }
    if (status != SEC_E_INCOMPLETE_MESSAGE) KeepUnused(in);
    return status;
  }

  void KeepUnused(std::span<const SecBuffer> buffers) {
    const auto extra = std::ranges::find(buffers, ULONG{SECBUFFER_EXTRA}, &SecBuffer::BufferType);
    received.erase(0, received.size() - (extra == buffers.end() ? 0 : extra->cbBuffer));
  }

  Status Verify() {
    PCCERT_CONTEXT shown = nullptr;
    const SECURITY_STATUS status =
        api_.QueryContextAttributesW(&context_, SECPKG_ATTR_REMOTE_CERT_CONTEXT, &shown);
    if (status != SEC_E_OK || shown == nullptr) return CertificateRefused("it showed none");
    const Owned<PCCERT_CONTEXT, FreeCertificate> certificate(shown);

    char server_usage[] = szOID_PKIX_KP_SERVER_AUTH;
    char* usages[] = {server_usage};
    CERT_CHAIN_PARA wanted = {sizeof wanted, {USAGE_MATCH_TYPE_AND, {1, usages}}};
    PCCERT_CHAIN_CONTEXT built = nullptr;
    if (!CertGetCertificateChain(engine_.get(), shown, nullptr, shown->hCertStore, &wanted, 0, nullptr,
                                 &built))
      return CertificateRefused(Describe(GetLastError()));
    const Owned<PCCERT_CHAIN_CONTEXT, FreeChain> chain(built);

    SSL_EXTRA_CERT_CHAIN_POLICY_PARA server = {};
    server.cbSize = sizeof server;
    server.dwAuthType = AUTHTYPE_SERVER;
    server.pwszServerName = address_.empty() ? host_.data() : nullptr;
    CERT_CHAIN_POLICY_PARA policy = {sizeof policy, 0, &server};
    CERT_CHAIN_POLICY_STATUS verdict = {sizeof verdict};
    if (!CertVerifyCertificateChainPolicy(CERT_CHAIN_POLICY_SSL, built, &policy, &verdict))
      return CertificateRefused(Describe(GetLastError()));
    if (verdict.dwError != 0) return CertificateRefused(Describe(verdict.dwError));
    // Any fault of the chain counts, even one that the policy lets pass.
    if (built->TrustStatus.dwErrorStatus != CERT_TRUST_NO_ERROR)
      return CertificateRefused(Describe(CERT_E_CHAINING));
    if (!address_.empty() && !IsForAddress(*shown->pCertInfo, address_))
      return CertificateRefused("IP address mismatch");
    return {};
  }

  const SecurityFunctionTableW& api_;
  std::wstring host_;
  const std::string address_;
  // Both are null for those that the system trusts.
  Owned<HCERTSTORE, CloseStore> roots_;
  Owned<HCERTCHAINENGINE, FreeEngine> engine_;
  CredHandle credentials_;
  CtxtHandle context_;
  SecPkgContext_StreamSizes sizes_ = {};
};

}  // namespace

Result<std::unique_ptr<Tls>> StartTls(const TlsPeer& peer) {
  static const SecurityFunctionTableW* const kApi = LoadSecurityFunctions();
  if (kApi == nullptr) return FailedPrecondition("TLS needs the system's secur32.dll");
  auto tls = std::make_unique<SchannelTls>(*kApi, peer);
  TACTUS_RETURN_IF_ERROR(tls->Start(peer.authorities));
  return tls;
}

}  // namespace tactus::capi

#endif
