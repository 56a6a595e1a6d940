#pragma once

#include <string>
#include <string_view>

namespace tactus {

// What a request's headers say of who sent it, on any transport.
struct AccessHeaders {
  // Takes note of one header, whose name is in lower case.
  void Add(std::string_view name, std::string_view value);

  // The bearer token, or nothing.
  std::string token;
  // What shows that a proxy passed the request on, such as "the header via". Empty if nothing does. It is
  // never a caller's own text.
  std::string proxy_sign;
};

}  // namespace tactus
