#include "services/rpc/page.h"

#include <algorithm>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "sim/base/hasher.h"

namespace tactus::rpc {
namespace {

constexpr size_t kCheckLength = 8;

}  // namespace

absl::StatusOr<Page> Page::Parse(int32_t size, std::string_view token, uint64_t filters) {
  if (size < 0) return absl::InvalidArgumentError(absl::StrCat("page_size must not be negative, not ", size));
  Page page;
  page.size_ = size == 0 ? kDefaultSize : std::min<size_t>(size, kMaxSize);
  page.filters_ = filters;
  if (token.empty()) return page;
  std::string bytes;
  if (absl::WebSafeBase64Unescape(token, &bytes) && bytes.size() > kCheckLength) {
    page.cursor_ = bytes.substr(kCheckLength);
    if (page.TokenFor(page.cursor_) == token) return page;
  }
  return absl::InvalidArgumentError("page_token is not from a call with the same filters");
}

uint64_t Page::numeric_cursor() const {
  uint64_t number = 0;
  return absl::SimpleAtoi(cursor_, &number) ? number : 0;
}

std::string Page::TokenFor(std::string_view cursor) const {
  const auto check = static_cast<uint32_t>(HashBytes(cursor) ^ filters_);
  return absl::WebSafeBase64Escape(absl::StrCat(absl::Hex(check, absl::kZeroPad8), cursor));
}

}  // namespace tactus::rpc
