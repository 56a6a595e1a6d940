#pragma once

#include <string_view>

namespace tactus::test {

// Feeds the readers of save files and replay files, and aborts if one misbehaves. It needs no corpus: the
// first byte chooses a layer of a real file, the rest are edits to that, and every checksum around it is made
// good. Returns whether the file was accepted.
bool FeedReaders(std::string_view input);

}  // namespace tactus::test
