#include "services/host/admin_log.h"

#include <utility>

#include "absl/log/log.h"
#include "absl/time/clock.h"

namespace tactus {

void AdminLog::Append(LogRecord record) {
  record.create_time = absl::Now();
  const std::lock_guard lock(mutex_);
  if (waiting_.size() == kMaxWaiting) return metrics_.RecordDroppedLogEntries(1);
  if (waiting_.empty()) disk_.Wake(*this, clock_.Now() + kBatchDelay);
  waiting_.push_back(std::move(record));
}

absl::Status AdminLog::Flush() {
  const std::lock_guard flushing(flush_mutex_);
  std::vector<LogRecord> batch;
  {
    const std::lock_guard lock(mutex_);
    batch.swap(waiting_);
  }
  if (batch.empty()) return absl::OkStatus();
  absl::Status status = store_.AppendLog(batch, keep_);
  if (!status.ok()) {
    metrics_.RecordDroppedLogEntries(batch.size());
    LOG_EVERY_N_SEC(ERROR, 10) << "admin log entries are being lost: " << status;
  }
  return status;
}

Instant AdminLog::TakeTurn() {
  Flush().IgnoreError();
  return kNever;
}

}  // namespace tactus
