// Certificates, keys and tokens that are made for one test.
#pragma once

#include <string>
#include <string_view>

#include "services/access/caller.h"
#include "services/access/token_key.h"

namespace tactus::testing {

// Gives the path, which is in a new folder.
std::string WriteTestFile(std::string_view text);

struct TestCertificate {
  // PEM text, and files that hold it.
  std::string certificate;
  std::string private_key;
  std::string certificate_file;
  std::string key_file;
};

// A certificate authority.
class TestAuthority {
 public:
  TestAuthority();

  const std::string& certificate() const { return own_.certificate; }
  const std::string& file() const { return own_.certificate_file; }
  // For a server or a client with these alternative names.
  TestCertificate Issue(const std::string& names = "DNS:localhost,IP:127.0.0.1") const;

 private:
  TestCertificate own_;
};

// A key file that has one key.
class TestKeys {
 public:
  explicit TestKeys(Algorithm algorithm = Algorithm::kES256);

  const std::string& file() const { return file_; }
  const TokenKey& key() const { return key_; }
  // Unless the claims say when it expires, that is in an hour.
  std::string Token(Claims claims) const;

 private:
  TokenKey key_;
  std::string file_;
};

}  // namespace tactus::testing
