// Every method, with every kind of caller, on both ports.
#include <set>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/empty.pb.h"
#include "google/protobuf/unknown_field_set.h"
#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"
#include "grpcpp/impl/proto_utils.h"
#include "grpcpp/support/sync_stream.h"
#include "services/access/token.h"
#include "tactus/v1/marker_service.pb.h"
#include "tactus/v1/save_service.pb.h"
#include "tactus/v1/world_service.pb.h"
#include "tests/access/fixture.h"
#include "tests/web/web_peer.h"

namespace tactus::testing {
namespace {

using absl::StrCat;
using google::protobuf::DescriptorPool;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

// The least that a caller must be. Each can do what those before it can.
enum Needs { kAnyToken, kSpectator, kPlayer, kWorldAdmin, kServerAdmin };

struct Method {
  std::string name;
  Needs needs;
  std::string request;
  // What a caller that is let in gets.
  Code code = Code::kOk;
};

const std::vector<Method>& Methods() {
  const std::string named = "{'name': 'worlds/w'}";
  const std::string under = "{'parent': 'worlds/w'}";
  const std::string save = "{'name': 'worlds/w/saves/s'}";
  static const std::vector<Method> kMethods = {
      {"WorldService.GetCaller", kAnyToken, "{}"},
      {"WorldService.GetWorld", kSpectator, named},
      {"WorldService.GetSchema", kSpectator, named},
      {"PlayService.StreamSnapshots", kSpectator, "{'name': 'worlds/w', 'max_snapshots': 1}"},
      {"PlayService.Play", kSpectator, "{'hello': {'world': 'worlds/w'}}"},
      {"MarkerService.SetMarker", kPlayer, "{'parent': 'worlds/w', 'player': 1, 'target': 1}"},
      {"MarkerService.ClearMarker", kPlayer, "{'parent': 'worlds/w', 'player': 1}"},
      {"MarkerService.QueryMarkers", kPlayer, "{'parent': 'worlds/w', 'player': 1}"},
      {"WorldService.CreateWorld", kWorldAdmin, "{'world_id': 'w', 'scene': '{}'}", Code::kAlreadyExists},
      {"WorldService.DeleteWorld", kWorldAdmin, named},
      {"WorldService.PauseWorld", kWorldAdmin, named},
      {"WorldService.ResumeWorld", kWorldAdmin, named},
      {"WorldService.StepWorld", kWorldAdmin, "{'name': 'worlds/w', 'ticks': 1}"},
      {"WorldService.RecoverWorld", kWorldAdmin, named, Code::kFailedPrecondition},
      {"WorldService.GetPastSnapshot", kWorldAdmin, named},
      {"WorldService.ListLogEntries", kWorldAdmin, under},
      {"WorldService.SpawnEntities", kWorldAdmin, "{'parent': 'worlds/w', 'prototype': 'Rock'}"},
      {"WorldService.UpdateEntity", kWorldAdmin,
       "{'entity': {'name': 'worlds/w/entities/1', 'components': {'Shield': {}}}}"},
      {"WorldService.DespawnEntities", kWorldAdmin, "{'parent': 'worlds/w', 'ids': [1]}"},
      {"WorldService.GetEntity", kWorldAdmin, "{'name': 'worlds/w/entities/1'}"},
      {"WorldService.ListEntities", kWorldAdmin, under},
      {"SaveService.CreateSave", kWorldAdmin, "{'parent': 'worlds/w', 'save_id': 't'}"},
      {"SaveService.ListSaves", kWorldAdmin, under},
      {"SaveService.RestoreSave", kWorldAdmin, save},
      {"SaveService.DeleteSave", kWorldAdmin, save},
      {"SaveService.ExportSave", kWorldAdmin, save},
      {"SaveService.ImportSave", kWorldAdmin, "{'name': 'worlds/w', 'replace': true, 'data': '$SAVE'}"},
      {"SaveService.ExportReplay", kWorldAdmin, named},
      {"WorldService.ListWorlds", kServerAdmin, "{}"},
      {"WorldService.ForkWorld", kServerAdmin, "{'name': 'worlds/w', 'world_id': 'copy'}"},
  };
  return kMethods;
}

struct Bearer {
  std::string name;
  std::string token;
  // Empty if its token is no good at all.
  std::optional<Needs> meets;
};

// The length-delimited fields with this number.
std::vector<std::string> FieldsOf(const std::string& message, int number) {
  google::protobuf::UnknownFieldSet fields;
  EXPECT_TRUE(fields.ParseFromString(message));
  std::vector<std::string> found;
  for (int i = 0; i < fields.field_count(); ++i) {
    if (fields.field(i).number() == number) found.emplace_back(fields.field(i).length_delimited());
  }
  return found;
}

class PermissionsTest : public AccessTest {
 protected:
  void Reset() {
    for (const char* name : {"{'name': 'worlds/w'}", "{'name': 'worlds/copy'}"})
      Call("DeleteWorld", name).IgnoreError();
    for (const char* name : {"{'name': 'worlds/w/saves/s'}", "{'name': 'worlds/w/saves/t'}"})
      Call("DeleteSave", name).IgnoreError();
    Create(1);
    Do("CreateSave", "{'parent': 'worlds/w', 'save_id': 's'}");
  }

  // All that a call could change.
  std::string Everything() {
    return Get<v1::ListWorldsResponse>("ListWorlds", "{}").SerializeAsString() +
           Get<v1::ListSavesResponse>("ListSaves", "{'parent': 'worlds/w'}").SerializeAsString();
  }

  std::vector<Bearer> Bearers() const {
    const Claims admin{.role = Role::kAdmin, .expiry = absl::Now() + absl::Hours(1)};
    TokenKey impostor = GenerateKey(Algorithm::kES256);
    impostor.id = keys_.key().id;
    const std::string weak = SpectatorToken();
    const std::string promoted = token_.substr(0, token_.rfind('.')) + weak.substr(weak.rfind('.'));
    return {
        {"no token", ""},
        {"an expired token", keys_.Token({.role = Role::kAdmin, .expiry = absl::Now() - absl::Seconds(1)})},
        {"another key's token", SignToken(impostor, admin, kDefaultAudience).value()},
        {"another token's signature", promoted},
        {"another service's token", SignToken(keys_.key(), admin, "shop").value()},
        // The name starts as the right one does.
        {"another world's spectator", keys_.Token({.world = "w2"}), kAnyToken},
        {"another world's player", keys_.Token({.role = Role::kPlayer, .world = "w2", .player = 1}),
         kAnyToken},
        {"another world's admin", keys_.Token({.role = Role::kAdmin, .world = "w2"}), kAnyToken},
        {"a spectator", weak, kSpectator},
        {"another player", PlayerToken(2), kSpectator},
        {"the player", PlayerToken(1), kPlayer},
        {"the world's admin", keys_.Token({.role = Role::kAdmin, .world = "w"}), kWorldAdmin},
        {"an admin", token_, kServerAdmin}};
  }

  // As the server's reflection gives them, whose messages this reads by their fields' numbers.
  std::vector<std::string> ServedServices() const {
    using google::protobuf::Empty;
    grpc::ClientContext context;
    const std::unique_ptr<grpc::ClientReaderWriter<Empty, Empty>> stream(
        grpc::internal::ClientReaderWriterFactory<Empty, Empty>::Create(
            channel_.get(),
            {"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
             grpc::internal::RpcMethod::BIDI_STREAMING},
            &context));
    Empty message;
    EXPECT_TRUE(message.ParseFromString("\x3a\x01*"));  // list_services
    stream->WriteLast(message, {});
    EXPECT_TRUE(stream->Read(&message));
    EXPECT_TRUE(stream->Finish().ok());
    std::vector<std::string> names;
    for (const std::string& service : FieldsOf(FieldsOf(message.SerializeAsString(), 6).at(0), 1))
      names.insert(names.end(), FieldsOf(service, 1).at(0));
    return names;
  }

  Code CallOverWeb(const std::string& token, const Method& method) const {
    WebPeer peer({.port = PortOf(server_->web_url())});
    if (method.name == "PlayService.Play") {
      peer.Upgrade({{"Sec-WebSocket-Protocol", token.empty() ? "tactus.v1" : "tactus.v1, bearer." + token}});
      v1::PlayRequest request;
      request.mutable_hello()->set_world("worlds/w");
      peer.Send(request);
      return peer.Receive() ? Code::kOk : static_cast<Code>(peer.ReadToEnd().code);
    }
    const Reply reply = peer.Call(
        absl::StrReplaceAll(method.name, {{".", "/"}}), absl::StrReplaceAll(method.request, {{"'", "\""}}),
        token.empty() ? HeaderMap() : HeaderMap{{"Authorization", "Bearer " + token}});
    for (int number = 1; number <= static_cast<int>(Code::kUnauthenticated) && reply.status != 200;
         ++number) {
      const auto code = static_cast<Code>(number);
      if (reply.body.find(StrCat("\"", absl::AsciiStrToLower(absl::StatusCodeToString(code)), "\"")) !=
          std::string::npos)
        return code;
    }
    return reply.status == 200 ? Code::kOk : Code::kUnknown;
  }

  // `attempt` is given a token and a method. A refusal must change nothing.
  template <class Fn>
  void TryAll(const std::vector<Method>& methods, Fn attempt) {
    const std::vector<Bearer> bearers = Bearers();
    for (const Method& method : methods) {
      Reset();
      const std::string before = Everything();
      for (const Bearer& bearer : bearers) {
        if (bearer.meets >= method.needs) continue;
        EXPECT_EQ(attempt(bearer.token, method),
                  bearer.meets ? Code::kPermissionDenied : Code::kUnauthenticated)
            << method.name << " with " << bearer.name;
      }
      EXPECT_EQ(Everything(), before) << method.name;
      for (const Bearer& bearer : bearers) {
        if (bearer.meets < method.needs) continue;
        Reset();
        EXPECT_EQ(attempt(bearer.token, method), method.code) << method.name << " with " << bearer.name;
      }
    }
  }
};

TEST_F(PermissionsTest, TheTableHasEveryMethodThatTheServerServes) {
  std::set<std::string> served;
  for (const std::string& name : ServedServices()) {
    if (name == "grpc.health.v1.Health" || name.starts_with("grpc.reflection.")) continue;
    const auto* service = DescriptorPool::generated_pool()->FindServiceByName(name);
    ASSERT_NE(service, nullptr) << name;
    for (int i = 0; i < service->method_count(); ++i) served.emplace(service->method(i)->full_name());
  }
  std::set<std::string> listed;
  for (const Method& method : Methods()) listed.insert("tactus.v1." + method.name);
  EXPECT_THAT(listed, ::testing::ContainerEq(served));
}

TEST_F(PermissionsTest, OverGrpcEachMethodTakesOnlyThoseWhoMayCallIt) {
  Reset();
  const std::string save =
      absl::Base64Escape(Get<v1::ExportSaveResponse>("ExportSave", "{'name': 'worlds/w/saves/s'}").data());
  TryAll(Methods(), [&](const std::string& token, const Method& method) {
    return CallAs(token, "tactus.v1." + method.name, absl::StrReplaceAll(method.request, {{"$SAVE", save}}))
        .code();
  });
}

TEST_F(PermissionsTest, OnTheWebPortTheAnswersAreTheSame) {
  std::vector<Method> served;
  for (const Method& method : Methods()) {
    const auto* found = DescriptorPool::generated_pool()->FindMethodByName("tactus.v1." + method.name);
    if (method.name == "PlayService.Play" || (!found->client_streaming() && !found->server_streaming())) {
      served.push_back(method);
    } else {
      EXPECT_EQ(CallOverWeb(token_, method), Code::kUnimplemented) << method.name;
    }
  }
  TryAll(served, [&](const std::string& token, const Method& method) { return CallOverWeb(token, method); });
}

TEST_F(PermissionsTest, HealthNeedsNoToken) {
  EXPECT_THAT(CallAs("", "grpc.health.v1.Health.Check", "{}"), IsOk());
}

TEST_F(PermissionsTest, ARefusalDoesNotSayWhetherAWorldExists) {
  const std::string token = keys_.Token({.world = "other"});
  const absl::Status absent = CallAs(token, "GetWorld", "{'name': 'worlds/w'}");
  Create(0);
  EXPECT_EQ(CallAs(token, "GetWorld", "{'name': 'worlds/w'}"), absent);
  for (const char* name : {"w", "worlds/other/../w", "worlds//w", "worlds/other/saves/../../w"})
    EXPECT_FALSE(CallAs(token, "GetWorld", StrCat("{'name': '", name, "'}")).ok()) << name;
}

TEST_F(PermissionsTest, GetCallerGivesTheClaimsOrSaysThatNoTokenIsNeeded) {
  const std::string token = keys_.Token({.role = Role::kPlayer,
                                         .world = "w",
                                         .player = 0,
                                         .team = 3,
                                         .subject = "ann",
                                         .expiry = absl::FromUnixSeconds(4'102'444'800)});
  v1::Caller caller;
  ASSERT_THAT(CallAs(token, "GetCaller", "{}", &caller), IsOk());
  EXPECT_TRUE(EqualsJson(caller, R"({'role': 'ROLE_PLAYER', 'world': 'worlds/w', 'player': 0, 'team': 3,
      'subject': 'ann', 'expire_time': '2100-01-01T00:00:00Z', 'tokens_required': true})"));
  options_.access = {};
  Restart();
  ASSERT_THAT(CallAs("", "GetCaller", "{}", &caller), IsOk());
  EXPECT_TRUE(EqualsJson(caller, "{'role': 'ROLE_ADMIN', 'whole_world': true}"));
}

TEST_F(PermissionsTest, ARequestIdIsItsCallersOwn) {
  Create(2);
  for (const int player : {1, 2}) {
    v1::Marker marker;
    ASSERT_THAT(
        CallAs(PlayerToken(player), "SetMarker",
               StrCat("{'parent': 'worlds/w', 'request_id': 'same', 'target': 1, 'player': ", player, "}"),
               &marker),
        IsOk());
    EXPECT_EQ(marker.player(), player);
  }
}

TEST_F(PermissionsTest, APlayerIsNotToldTheHashTheCountOrServerOnlyValues) {
  Create(2, "{type: Secret, code: 1234}");
  v1::World world;
  ASSERT_THAT(CallAs(PlayerToken(1), "GetWorld", "{'name': 'worlds/w'}", &world), IsOk());
  EXPECT_EQ(world.tick_rate(), 50);
  EXPECT_EQ(world.hash(), "");
  EXPECT_EQ(world.entity_count(), 0);
  EXPECT_FALSE(world.has_stats());
  EXPECT_TRUE(Get("GetWorld", "{'name': 'worlds/w'}").has_stats());

  v1::Schema schema;
  ASSERT_THAT(CallAs(PlayerToken(1), "GetSchema", "{'name': 'worlds/w'}", &schema), IsOk());
  EXPECT_THAT(schema.SerializeAsString(), AllOf(HasSubstr("Ball"), Not(HasSubstr("Secret"))));
  EXPECT_THAT(Get<v1::Schema>("GetSchema", "{'name': 'worlds/w'}").SerializeAsString(), HasSubstr("Secret"));
}

TEST_F(PermissionsTest, OnlyAnAdminIsToldWhyAWorldFailed) {
  Create(1, "{type: Bomb}");
  EXPECT_THAT(Call("StepWorld", "{'name': 'worlds/w', 'ticks': 2}").message(), HasSubstr("boom"));
  v1::World world;
  ASSERT_THAT(CallAs(PlayerToken(1), "GetWorld", "{'name': 'worlds/w'}", &world), IsOk());
  EXPECT_THAT(world.SerializeAsString(), Not(HasSubstr("boom")));
  for (const absl::Status& status :
       {CallAs(PlayerToken(1), "ClearMarker", "{'parent': 'worlds/w', 'player': 1}"),
        Play(PlayerToken(1)).Drain()})
    EXPECT_EQ(status, absl::FailedPreconditionError("world 'w' has failed"));
}

TEST_F(PermissionsTest, APlayerQueriesOnlyItsOwnMarkersAndWithNoCamera) {
  Create(1);
  for (const char* members : {"", ", 'player': 2", ", 'player': 1, 'camera': {}"}) {
    EXPECT_EQ(CallAs(PlayerToken(1), "QueryMarkers", StrCat("{'parent': 'worlds/w'", members, "}")).code(),
              Code::kPermissionDenied)
        << members;
  }
}

TEST_F(PermissionsTest, APastSnapshotIsOfTheTickThatWasAskedFor) {
  Create(3);
  const v1::World then = Step(5);
  Step(5);
  const auto past = Get<v1::PastSnapshot>("GetPastSnapshot", "{'name': 'worlds/w', 'tick': 5}");
  EXPECT_THAT((std::vector<int64_t>{past.tick(), past.entity_count()}), ElementsAre(5, 3));
  EXPECT_EQ(past.hash(), then.hash());
  EXPECT_FALSE(past.packed().empty());
  EXPECT_EQ(Call("GetPastSnapshot", "{'name': 'worlds/w', 'tick': 11}").code(), Code::kOutOfRange);
}

}  // namespace
}  // namespace tactus::testing
