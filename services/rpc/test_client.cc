#include "services/rpc/test_client.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/util/message_differencer.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/impl/client_unary_call.h"
#include "grpcpp/security/credentials.h"
#include "services/host/test_game.h"
#include "tactus/v1/play_service.grpc.pb.h"
#include "tactus/v1/world_service.pb.h"

namespace tactus::testing {
namespace {

using google::protobuf::Message;

void Parse(std::string_view json, Message& message) {
  ASSERT_THAT(google::protobuf::util::JsonStringToMessage(absl::StrReplaceAll(json, {{"'", "\""}}), &message),
              IsOk())
      << json;
}

std::shared_ptr<grpc::Channel> Connect(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // A fixed window, so that a client that stops reading soon stalls the server's writes.
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<Code>(status.error_code()), status.error_message()};
}

const google::protobuf::MethodDescriptor& FindMethod(std::string_view name) {
  for (const char* service :
       {"", "tactus.v1.WorldService.", "tactus.v1.MarkerService.", "tactus.v1.SaveService."}) {
    const auto* method =
        google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(absl::StrCat(service, name));
    if (method != nullptr) return *method;
  }
  throw std::invalid_argument(absl::StrCat("no method ", name));
}

std::unique_ptr<Message> NewMessage(const google::protobuf::Descriptor* type) {
  return std::unique_ptr<Message>(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

}  // namespace

struct Watcher::Stream {
  std::unique_ptr<v1::PlayService::Stub> stub;
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReader<v1::Snapshot>> reader;
};

Watcher::Watcher(const std::string& address, std::string_view json) : stream_(std::make_unique<Stream>()) {
  v1::StreamSnapshotsRequest request;
  Parse(json, request);
  stream_->stub = v1::PlayService::NewStub(Connect(address));
  stream_->context.set_deadline(absl::ToChronoTime(absl::Now() + absl::Seconds(50)));
  stream_->reader = stream_->stub->StreamSnapshots(&stream_->context, request);
}

Watcher::~Watcher() { stream_->context.TryCancel(); }

absl::StatusOr<v1::Snapshot> Watcher::Next() {
  v1::Snapshot whole;
  for (v1::Snapshot part; stream_->reader->Read(&part);) {
    largest_message_ = std::max(largest_message_, part.ByteSizeLong());
    whole.MergeFrom(part);
    if (part.more()) continue;
    whole.clear_more();
    if (whole.full()) ghosts_.clear();
    for (const int64_t id : whole.despawned()) EXPECT_EQ(ghosts_.erase(id), 1);
    for (const v1::Ghost& ghost : whole.ghosts()) Apply(ghost);
    return whole;
  }
  const absl::Status status = FromGrpc(stream_->reader->Finish());
  return status.ok() ? absl::OutOfRangeError("the end") : status;
}

absl::Status Watcher::Drain() {
  while (true) {
    if (const auto next = Next(); !next.ok()) return next.status();
  }
}

void Watcher::Apply(const v1::Ghost& ghost) {
  EXPECT_EQ(ghosts_.contains(ghost.id()), !ghost.spawned());
  v1::Entity& entity = ghosts_[ghost.id()];
  entity.set_id(ghost.id());
  if (ghost.spawned()) entity.set_prototype(ghost.prototype());
  auto& components = *entity.mutable_components();
  for (const auto& [name, change] : ghost.components()) {
    if (change.has_items()) components[name].clear_items();
    components[name].MergeFrom(change);
  }
  for (const auto& [name, items] : ghost.more_items()) components.at(name).mutable_items()->MergeFrom(items);
  for (const std::string& name : ghost.removed_components()) EXPECT_EQ(components.erase(name), 1);
}

void ServerTest::Restart() {
  server_ = nullptr;
  server_ = Server::Start(TestGame(), options_).value();
  channel_ = Connect(server_->address());
}

absl::Status ServerTest::Call(std::string_view method, std::string_view json, Message* response,
                              absl::Duration timeout) {
  const google::protobuf::MethodDescriptor& descriptor = FindMethod(method);
  const std::unique_ptr<Message> request = NewMessage(descriptor.input_type());
  const std::unique_ptr<Message> unwanted = NewMessage(descriptor.output_type());
  Parse(json, *request);
  const std::string path = absl::StrCat("/", descriptor.service()->full_name(), "/", descriptor.name());
  grpc::ClientContext context;
  context.set_deadline(absl::ToChronoTime(absl::Now() + timeout));
  return FromGrpc(grpc::internal::BlockingUnaryCall<Message, Message>(
      channel_.get(), {path.c_str(), grpc::internal::RpcMethod::NORMAL_RPC}, &context, *request,
      response == nullptr ? unwanted.get() : response));
}

v1::World ServerTest::Create(int count, std::string_view extra) {
  return Get("CreateWorld", absl::StrCat("{'world_id': 'w', 'paused': true, 'scene': '",
                                         absl::CEscape(TestSceneText(count, extra)), "'}"));
}

v1::World ServerTest::Step(int ticks) {
  return Get("StepWorld", absl::StrCat("{'name': 'worlds/w', 'ticks': ", ticks, "}"));
}

std::vector<v1::Entity> ServerTest::List(std::string_view filters) {
  std::vector<v1::Entity> entities;
  std::string token;
  do {
    const auto page = Get<v1::ListEntitiesResponse>(
        "ListEntities", absl::StrCat("{'parent': 'worlds/w', 'page_token': '", token, "'",
                                     filters.empty() ? "" : ",", filters, "}"));
    entities.insert(entities.end(), page.entities().begin(), page.entities().end());
    token = page.next_page_token();
  } while (!token.empty());
  return entities;
}

::testing::AssertionResult EqualsJson(const Message& message, std::string_view json) {
  const std::unique_ptr<Message> expected(message.New());
  Parse(json, *expected);
  if (google::protobuf::util::MessageDifferencer::Equals(message, *expected))
    return ::testing::AssertionSuccess();
  std::string actual;
  google::protobuf::util::MessageToJsonString(message, &actual).IgnoreError();
  return ::testing::AssertionFailure() << "it is " << actual;
}

}  // namespace tactus::testing
