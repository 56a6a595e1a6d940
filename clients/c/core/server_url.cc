#include "clients/c/core/server_url.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "sim/base/text.h"

namespace tactus::capi {
namespace {

std::string Lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

bool HasOnly(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

bool IsPort(std::string_view text) {
  uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), port);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

Result<ServerUrl> ServerUrl::Parse(std::string_view url) {
  const auto refuse = [url](std::string_view why) {
    return InvalidArgument(Concat("the URL ", Quote(url), why));
  };
  const size_t scheme_end = url.find("://");
  const std::string scheme = scheme_end == std::string_view::npos ? "" : Lower(url.substr(0, scheme_end));
  ServerUrl parsed{.tls = scheme == "https" || scheme == "wss"};
  if (!parsed.tls && scheme != "http" && scheme != "ws")
    return refuse(" must start with http:// or https://");

  std::string_view rest = url.substr(scheme_end + 3);
  rest = rest.substr(0, rest.find_first_of("?#"));
  std::string_view host = rest.substr(0, rest.find('/'));
  std::string_view path = rest.substr(host.size());
  parsed.port = parsed.tls ? "443" : "80";
  if (const size_t colon = host.rfind(':'); colon != std::string_view::npos && !host.ends_with(']')) {
    parsed.port = host.substr(colon + 1);
    host = host.substr(0, colon);
  }
  const bool is_six = host.starts_with('[') && host.ends_with(']');
  parsed.host = Lower(is_six ? host.substr(1, host.size() - 2) : host);
  if (!HasOnly(parsed.host, is_six ? "0123456789abcdef:." : "0123456789abcdefghijklmnopqrstuvwxyz.-_") ||
      !IsPort(parsed.port))
    return refuse(" has no valid host and port");
  if (std::ranges::any_of(path, [](char c) { return c <= ' ' || c > '~'; }))
    return refuse(" has a space or a character that is not ASCII");
  while (path.ends_with('/')) path.remove_suffix(1);
  parsed.path = Concat(path, "/tactus.v1.PlayService/Play");
  return parsed;
}

std::string ServerUrl::ToString() const {
  const bool is_six = host.find(':') != std::string::npos;
  const bool is_usual_port = port == (tls ? "443" : "80");
  return Concat(tls ? "wss://" : "ws://", is_six ? "[" + host + "]" : host, is_usual_port ? "" : ":" + port,
                path);
}

bool ServerUrl::IsLoopback() const {
  return host == "localhost" || host == "::1" ||
         (host.starts_with("127.") && HasOnly(host, "0123456789.") && std::ranges::count(host, '.') == 3);
}

}  // namespace tactus::capi
