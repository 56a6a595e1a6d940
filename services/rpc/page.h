#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "services/rpc/fingerprint.h"

namespace tactus::rpc {

// The part of a list that a request asks for. A token holds a cursor, and is good only with the same filters.
class Page {
 public:
  static constexpr size_t kDefaultSize = 100;
  static constexpr size_t kMaxSize = 1000;

  template <class Request>
  static absl::StatusOr<Page> Of(const Request& request) {
    Request filters = request;
    filters.clear_page_size();
    filters.clear_page_token();
    return Parse(request.page_size(), request.page_token(), Fingerprint(filters));
  }

  size_t size() const { return size_; }
  // Empty for the first page.
  const std::string& cursor() const { return cursor_; }
  // 0 for the first page.
  uint64_t numeric_cursor() const;

  std::string TokenFor(std::string_view cursor) const;

  // Cuts a list that was read with a limit of size() + 1 down to size(), and returns the next token.
  template <class T, class CursorOf>
  std::string Trim(std::vector<T>& items, CursorOf cursor_of) const {
    if (items.size() <= size_) return "";
    items.resize(size_);
    return TokenFor(cursor_of(items.back()));
  }

 private:
  static absl::StatusOr<Page> Parse(int32_t size, std::string_view token, uint64_t filters);

  size_t size_ = kDefaultSize;
  std::string cursor_;
  uint64_t filters_ = 0;
};

}  // namespace tactus::rpc
