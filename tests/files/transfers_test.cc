// What the command never sends, from a client of its own.

#include <chrono>
#include <memory>
#include <thread>
#include <vector>

#include "grpcpp/grpcpp.h"
#include "tactus/v1/save_service.grpc.pb.h"
#include "tests/e2e/harness.h"

namespace tactus::e2e {
namespace {

using ::testing::HasSubstr;

class TransfersTest : public HiveTest {
 protected:
  struct Upload {
    grpc::ClientContext context;
    v1::World world;
    std::unique_ptr<grpc::ClientWriter<v1::ImportSaveRequest>> stream;
  };

  void SetUp() override {
    HiveTest::SetUp();
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    stub_ = v1::SaveService::NewStub(
        grpc::CreateCustomChannel(address_, grpc::InsecureChannelCredentials(), arguments));
    CallJson("save create hive s");
    CallJson("save export hive s a.save");
    file_ = ReadFile("a.save");
  }

  std::unique_ptr<Upload> Begin(const std::string& request_id = "") const {
    auto upload = std::make_unique<Upload>();
    upload->stream = stub_->ImportSave(&upload->context, &upload->world);
    v1::ImportSaveRequest first;
    first.set_name("worlds/hive");
    first.set_replace(true);
    first.set_request_id(request_id);
    upload->stream->Write(first);
    return upload;
  }

  grpc::Status Import(std::string_view file, size_t part_bytes = 100,
                      const std::string& request_id = "") const {
    const std::unique_ptr<Upload> upload = Begin(request_id);
    v1::ImportSaveRequest part;
    for (size_t sent = 0; sent < file.size(); sent += part_bytes) {
      part.set_data(file.substr(sent, part_bytes));
      upload->stream->Write(part);
    }
    upload->stream->WritesDone();
    return upload->stream->Finish();
  }

  int64_t Tick() const { return CallJson("world get hive")["tick"].integer(); }

  std::unique_ptr<v1::SaveService::Stub> stub_;
  std::string file_;
};

TEST_F(TransfersTest, ABadFileChangesNothing) {
  CallJson("world step hive 9");
  std::string changed = file_;
  changed[50] ^= 1;
  for (const std::string& file : {std::string(), changed, file_.substr(0, 99), file_ + "x"})
    EXPECT_EQ(Import(file).error_code(), grpc::DATA_LOSS);
  EXPECT_EQ(Tick(), 9);
}

TEST_F(TransfersTest, AFilePastTheLimitIsRefusedAsItComes) {
  const std::unique_ptr<Upload> upload = Begin();
  v1::ImportSaveRequest part;
  part.set_data(std::string(1 << 20, 'x'));
  for (int sent = 0; sent < 300 && upload->stream->Write(part);) ++sent;
  upload->stream->WritesDone();
  EXPECT_THAT(upload->stream->Finish().error_message(), HasSubstr("over the limit of 256 MiB"));
}

TEST_F(TransfersTest, ARetryChangesNothingHoweverItIsCutIntoParts) {
  ASSERT_TRUE(Import(file_, 100, "once").ok());
  CallJson("world step hive 9");
  EXPECT_TRUE(Import(file_, 7, "once").ok());
  EXPECT_FALSE(Import(file_ + "x", 7, "once").ok());
  EXPECT_EQ(Tick(), 9);
}

TEST_F(TransfersTest, OnlyEightRunAtOnceAndStalledOnesDoNotHoldUpAStop) {
  std::vector<std::unique_ptr<Upload>> stalled(9);
  for (auto& upload : stalled) upload = Begin();
  // The server begins them in its own time, and this import can keep one out, so more follow.
  grpc::Status refusal;
  while (refusal.ok() && stalled.size() < 50) {
    stalled.push_back(Begin());
    refusal = Import(file_);
  }
  EXPECT_THAT(refusal.error_message(), HasSubstr("limit of 8 exports and imports"));
  EXPECT_EQ(StopServer().exit_code, 0);
  for (auto& upload : stalled) EXPECT_FALSE(upload->stream->Finish().ok());
}

// This takes the 30 s of the limit, on the server's own clock.
TEST_F(TransfersTest, OneThatHasStalledLosesItsPlaceToANewOne) {
  std::vector<std::unique_ptr<Upload>> stalled(12);
  for (auto& upload : stalled) upload = Begin();
  std::this_thread::sleep_for(std::chrono::seconds(30));
  // The server may have begun them late.
  for (int tries = 0; !Import(file_).ok(); ++tries) {
    ASSERT_LT(tries, 30);
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
  int cancelled = 0;
  for (auto& upload : stalled) {
    upload->stream->WritesDone();
    cancelled += upload->stream->Finish().error_code() == grpc::CANCELLED;
  }
  EXPECT_EQ(cancelled, 1);
}

}  // namespace
}  // namespace tactus::e2e
