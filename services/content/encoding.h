// Undoes what editors and operating systems do to text.
#pragma once

#include <string>
#include <string_view>

namespace tactus::content {

// U+FFFD, which stands for bytes that were not valid text.
inline constexpr std::string_view kReplacementCharacter = "\xef\xbf\xbd";
inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Valid UTF-8, from UTF-8, UTF-16 or UTF-32, in which every line ends in \n. Byte-order marks go, as do tabs
// before a comment or on a blank line. Lines and columns stay as an editor shows them.
std::string DecodeText(std::string_view bytes);

}  // namespace tactus::content
