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

void Prepare(grpc::ClientContext& context, std::string_view token,
             absl::Duration timeout = absl::Seconds(50)) {
  context.set_deadline(absl::ToChronoTime(absl::Now() + timeout));
  if (!token.empty()) context.AddMetadata("authorization", absl::StrCat("Bearer ", token));
}

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<Code>(status.error_code()), status.error_message()};
}

absl::Status EndOf(const grpc::Status& status) {
  return status.ok() ? absl::OutOfRangeError("the end") : FromGrpc(status);
}

template <class Client>
absl::Status ReadToEnd(Client& client) {
  while (true) {
    if (const auto next = client.Next(); !next.ok()) return next.status();
  }
}

// Joins the next part of a message to those before it, and says whether more follow.
bool Join(const v1::PlayResponse& part, v1::PlayResponse& whole) {
  const std::string packed = whole.snapshot().packed() + part.snapshot().packed();
  const std::string schema = whole.welcome().schema() + part.welcome().schema();
  const std::string content = whole.welcome().content() + part.welcome().content();
  whole.MergeFrom(part);
  if (part.has_snapshot()) whole.mutable_snapshot()->set_packed(packed);
  if (part.has_welcome()) whole.mutable_welcome()->set_schema(schema);
  if (part.has_welcome()) whole.mutable_welcome()->set_content(content);
  return part.snapshot().more() || part.welcome().more();
}

const google::protobuf::MethodDescriptor& FindMethod(std::string_view name) {
  for (const char* service : {"", "tactus.v1.WorldService.", "tactus.v1.MarkerService.",
                              "tactus.v1.SaveService.", "tactus.v1.PlayService."}) {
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

Watcher::Watcher(const std::string& address, std::string_view json, std::string_view token)
    : stream_(std::make_unique<Stream>()) {
  v1::StreamSnapshotsRequest request;
  Parse(json, request);
  stream_->stub = v1::PlayService::NewStub(Connect(address));
  Prepare(stream_->context, token);
  stream_->reader = stream_->stub->StreamSnapshots(&stream_->context, request);
}

Watcher::~Watcher() { stream_->context.TryCancel(); }

absl::StatusOr<v1::Snapshot> Watcher::Next() {
  v1::Snapshot whole;
  for (v1::Snapshot part; stream_->reader->Read(&part);) {
    Measure(part);
    whole.MergeFrom(part);
    if (part.more()) continue;
    whole.clear_more();
    Apply(whole);
    return whole;
  }
  return EndOf(stream_->reader->Finish());
}

absl::Status Watcher::Drain() { return ReadToEnd(*this); }

struct Player::Stream {
  std::unique_ptr<v1::PlayService::Stub> stub;
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReaderWriter<v1::PlayRequest, v1::PlayResponse>> call;
};

Player::Player(const std::string& address, const std::vector<std::string>& requests, std::string_view token)
    : stream_(std::make_unique<Stream>()) {
  stream_->stub = v1::PlayService::NewStub(Connect(address));
  Prepare(stream_->context, token);
  stream_->call = stream_->stub->Play(&stream_->context);
  for (const std::string& request : requests) Send(request);
}

Player::~Player() { stream_->context.TryCancel(); }

void Player::Send(std::string_view json) {
  v1::PlayRequest request;
  Parse(json, request);
  stream_->call->Write(request);
}

void Player::Close() { stream_->call->WritesDone(); }

absl::StatusOr<v1::PlayResponse> Player::Next() {
  v1::PlayResponse whole;
  for (v1::PlayResponse part; stream_->call->Read(&part);) {
    Measure(part);
    if (Join(part, whole)) continue;
    Apply(whole.snapshot().plain());
    return whole;
  }
  return EndOf(stream_->call->Finish());
}

v1::PlaySnapshot Player::NextSnapshot() {
  while (true) {
    if (const v1::PlayResponse next = Next().value(); next.has_snapshot()) return next.snapshot();
  }
}

absl::Status Player::Drain() { return ReadToEnd(*this); }

v1::Pong Player::Sync() {
  Send("{'ping': {'client_time': 42}}");
  while (true) {
    if (const v1::PlayResponse next = Next().value(); next.has_pong()) return next.pong();
  }
}

void GhostMirror::Measure(const Message& message) {
  largest_message_ = std::max(largest_message_, message.ByteSizeLong());
}

void GhostMirror::Apply(const v1::Snapshot& snapshot) {
  if (snapshot.full()) {
    ghosts_.clear();
    hidden_.clear();
  }
  for (const auto* gone : {&snapshot.despawned(), &snapshot.left_view()}) {
    for (const int64_t id : *gone) EXPECT_EQ(ghosts_.erase(id) + hidden_.erase(id), 1);
  }
  for (const v1::Ghost& ghost : snapshot.ghosts()) Apply(ghost);
}

void GhostMirror::Apply(const v1::Ghost& ghost) {
  auto& known =
      ghost.kind() != v1::Ghost::KIND_UNSPECIFIED || hidden_.contains(ghost.id()) ? hidden_ : ghosts_;
  EXPECT_EQ(known.contains(ghost.id()), !ghost.spawned());
  v1::Entity& entity = known[ghost.id()];
  entity.set_id(ghost.id());
  if (ghost.spawned()) entity.set_prototype(ghost.prototype());
  auto& components = *entity.mutable_components();
  for (const std::string& name : ghost.removed_components()) EXPECT_EQ(components.erase(name), 1);
  for (const auto& [name, change] : ghost.components()) {
    if (change.has_items()) components[name].clear_items();
    components[name].MergeFrom(change);
  }
  for (const auto& [name, items] : ghost.more_items()) components.at(name).mutable_items()->MergeFrom(items);
}

void ServerTest::Restart() {
  server_ = nullptr;
  server_ = Server::Start(game_ == nullptr ? TestGame() : game_, options_).value();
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
  Prepare(context, token_, timeout);
  using grpc::internal::RpcMethod;
  if (!descriptor.client_streaming() && !descriptor.server_streaming()) {
    return FromGrpc(grpc::internal::BlockingUnaryCall<Message, Message>(
        channel_.get(), {path.c_str(), RpcMethod::NORMAL_RPC}, &context, *request,
        response == nullptr ? unwanted.get() : response));
  }
  const std::unique_ptr<grpc::ClientReaderWriter<Message, Message>> stream(
      grpc::internal::ClientReaderWriterFactory<Message, Message>::Create(
          channel_.get(), {path.c_str(), RpcMethod::BIDI_STREAMING}, &context));
  stream->WriteLast(*request, {});
  while (stream->Read(unwanted.get())) {
    if (response != nullptr) response->MergeFrom(*unwanted);
  }
  return FromGrpc(stream->Finish());
}

v1::World ServerTest::Create(int count, std::string_view extra) {
  return Get("CreateWorld", absl::StrCat("{'world_id': 'w', 'paused': true, 'scene': '",
                                         absl::CEscape(TestSceneText(count, extra)), "'}"));
}

v1::World ServerTest::Step(int ticks) {
  return Get("StepWorld", absl::StrCat("{'name': 'worlds/w', 'ticks': ", ticks, "}"));
}

void ServerTest::WaitForViewers(int count) {
  while (Get("GetWorld", "{'name': 'worlds/w'}").viewer_count() != count)
    absl::SleepFor(absl::Milliseconds(1));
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
