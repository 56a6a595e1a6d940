#include "services/rpc/request_ledger.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tactus::rpc {
namespace {

using ::testing::ElementsAre;

class RequestLedgerTest : public ::testing::Test {
 protected:
  void Begin(const std::string& key, uint64_t fingerprint = 1) {
    ledger_.Begin(key, fingerprint,
                  {[this] { heard_.emplace_back("run"); },
                   [this](const absl::StatusOr<std::string>& answer) {
                     heard_.push_back(answer.value_or(absl::StatusCodeToString(answer.status().code())));
                   }});
  }

  RequestLedger ledger_;
  std::vector<std::string> heard_;
};

TEST_F(RequestLedgerTest, RetriesDuringACallGetItsAnswerAndLaterOnesAreLeftToTheStore) {
  Begin("a");
  Begin("a");
  Begin("a", 2);
  ledger_.End("a", "done");
  Begin("a");
  EXPECT_THAT(heard_, ElementsAre("run", "INVALID_ARGUMENT", "done", "run"));
}

TEST_F(RequestLedgerTest, OneWaitingRetryRunsAfterACallFails) {
  for (int i = 0; i < 3; ++i) Begin("a");
  ledger_.End("a", std::nullopt);
  ledger_.End("a", "done");
  EXPECT_THAT(heard_, ElementsAre("run", "run", "done"));
}

TEST_F(RequestLedgerTest, WaitingIsBounded) {
  for (size_t i = 0; i < RequestLedger::kMaxWaiting + 2; ++i) Begin("a");
  EXPECT_THAT(heard_, ElementsAre("run", "ABORTED"));
}

}  // namespace
}  // namespace tactus::rpc
