#pragma once

#include <optional>
#include <string_view>

namespace tactus {

// The HOST of HOST:PORT. Empty if the address is not of that form.
std::optional<std::string_view> HostOfAddress(std::string_view address);

// "localhost", 127.0.0.0/8 or [::1]. No name is looked up.
bool IsLoopback(std::string_view host);

}  // namespace tactus
