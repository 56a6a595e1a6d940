#include "services/host/receipt_keeper.h"

#include "absl/strings/str_cat.h"
#include "services/base/status.h"

namespace tactus {

absl::Status ReceiptKeeper::ReserveId(bool is_admin) {
  const int64_t limit = is_admin ? max_ids_ : max_ids_ / 2;
  if (++ids_ <= limit) return absl::OkStatus();
  --ids_;
  return absl::ResourceExhaustedError(absl::StrCat("the server has reached its limit of ", limit,
                                                   " request ids in an hour; try again later"));
}

absl::Status ReceiptKeeper::Sweep() {
  ASSIGN_OR_RETURN(ids_, store_.ForgetReceipts(kAge, kMaxResponseBytes));
  return absl::OkStatus();
}

}  // namespace tactus
