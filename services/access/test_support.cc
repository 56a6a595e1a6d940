#include "services/access/test_support.h"

#include <openssl/x509v3.h>

#include <atomic>
#include <cstdlib>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "common/openssl.h"
#include "gtest/gtest.h"
#include "services/access/key_set.h"
#include "services/access/secret_file.h"
#include "services/access/token.h"

namespace tactus::testing {
namespace {

constexpr int kDaySeconds = 24 * 60 * 60;

void AddExtension(X509* certificate, int id, const char* value) {
  const openssl::Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
      X509V3_EXT_conf_nid(nullptr, nullptr, id, value));
  CHECK_EQ(X509_add_ext(certificate, extension.get(), -1), 1);
}

// With no issuer it is an authority's own.
TestCertificate MakeCertificate(const TestCertificate* issuer, const std::string& names) {
  static std::atomic<int> serial = 0;
  const std::string private_key = GenerateKey(Algorithm::kES256).signing;
  const openssl::Certificate certificate(X509_new());
  X509* const made = certificate.get();
  X509_set_version(made, X509_VERSION_3);
  const int number = ++serial;
  ASN1_INTEGER_set(X509_get_serialNumber(made), number);
  X509_gmtime_adj(X509_getm_notBefore(made), -kDaySeconds);
  X509_gmtime_adj(X509_getm_notAfter(made), kDaySeconds);
  X509_set_pubkey(made, openssl::ReadPrivateKey(private_key).get());
  const std::string name = absl::StrCat("test ", number);
  X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
  if (issuer == nullptr) {
    X509_set_issuer_name(made, X509_get_subject_name(made));
    AddExtension(made, NID_basic_constraints, "critical,CA:TRUE");
    AddExtension(made, NID_key_usage, "critical,keyCertSign");
  } else {
    const openssl::Certificate authority(
        PEM_read_bio_X509(openssl::Reading(issuer->certificate).get(), nullptr, nullptr, nullptr));
    X509_set_issuer_name(made, X509_get_subject_name(authority.get()));
    AddExtension(made, NID_subject_alt_name, names.c_str());
  }
  const openssl::Key signer = openssl::ReadPrivateKey(issuer == nullptr ? private_key : issuer->private_key);
  CHECK_GT(X509_sign(made, signer.get(), EVP_sha256()), 0);
  const std::string pem = openssl::Written([&](BIO* bio) { PEM_write_bio_X509(bio, made); });
  return {pem, private_key, WriteTestFile(pem), WriteTestFile(private_key)};
}

}  // namespace

std::string WriteTestFile(std::string_view text) {
  std::string folder = ::testing::TempDir() + "access-XXXXXX";
  CHECK(mkdtemp(folder.data()) != nullptr);
  std::string path = folder + "/file";
  CHECK_OK(WriteSecretFile(path, text));
  return path;
}

TestAuthority::TestAuthority() : own_(MakeCertificate(nullptr, "")) {}

TestCertificate TestAuthority::Issue(const std::string& names) const { return MakeCertificate(&own_, names); }

TestKeys::TestKeys(Algorithm algorithm)
    : key_(GenerateKey(algorithm)), file_(WriteTestFile(WriteKeySet({&key_, 1}))) {}

std::string TestKeys::Token(Claims claims) const {
  if (claims.expiry == absl::InfiniteFuture()) claims.expiry = absl::Now() + absl::Hours(1);
  return SignToken(key_, claims, kDefaultAudience).value();
}

}  // namespace tactus::testing
