#include "clients/cpp/client.h"

#include <utility>

#include "clients/cpp/link.h"
#include "clients/cpp/start_client.h"
#include "common/status.h"
#include "sim/netplay/client/frame_session.h"
#include "sim/netplay/client/ghost_session.h"

namespace tactus {
namespace {

std::optional<WorldView> ViewOf(const WorldState* state) {
  return state == nullptr ? std::nullopt : std::optional(WorldView(*state));
}

// What the modes share, and what those that do not have a thing say of it.
template <class Session>
class SessionClient : public Client {
 public:
  SessionClient(const ClientOptions& options, std::unique_ptr<internal::Dialer> dialer,
                const ConnectOptions& connect)
      : session_(options), link_(session_, std::move(dialer), connect) {}

  virtual absl::Status AwaitFirstState() { return link_.AwaitFirstState(); }
  absl::Status Update() override { return link_.Update(); }
  void Wait(std::chrono::milliseconds timeout) override { link_.Wait(timeout); }
  absl::Status Close() override { return link_.Close(); }
  bool connected() const override { return link_.connected(); }

  std::optional<WorldView> world() const override { return ViewOf(session_.state()); }
  Timelines timelines() const override { return session_.timelines(); }
  std::span<const ClientEvent> events() const override { return session_.news().events; }
  std::span<const GhostAppearance> appearances() const override { return session_.news().appearances; }
  std::span<const CommandOutcome> outcomes() const override { return session_.news().outcomes; }
  std::span<const Desync> desyncs() const override { return session_.news().desyncs; }
  ClientStats stats() const override { return link_.stats(); }

  absl::Status SendInputValue(const RecordValue& input) override {
    RETURN_IF_ERROR(link_.status());
    RETURN_IF_ERROR(ToAbsl(session_.SetInput(input)));
    link_.Flush();
    return absl::OkStatus();
  }
  absl::StatusOr<uint64_t> SendCommandValue(const RecordValue& command) override {
    RETURN_IF_ERROR(link_.status());
    absl::StatusOr<uint64_t> sequence = ToAbsl(session_.SendCommand(command));
    link_.Flush();
    return sequence;
  }

 protected:
  Session& session() { return session_; }
  const Session& session() const { return session_; }
  internal::Link& link() { return link_; }

 private:
  Session session_;
  internal::Link link_;
};

class GhostClient final : public SessionClient<netplay::GhostSession> {
 public:
  using SessionClient::SessionClient;

  absl::Status AwaitFirstState() override { return KeepSnapshot(SessionClient::AwaitFirstState()); }
  absl::Status Update() override { return KeepSnapshot(SessionClient::Update()); }

  std::optional<WorldView> confirmed_world() const override { return std::nullopt; }
  Vec3 DisplayPosition(Entity entity) const override {
    return session().world() == nullptr ? Vec3() : session().world()->DisplayPosition(entity);
  }
  const GhostSnapshot& snapshot() const override { return *snapshot_; }
  void SetPredicted(Entity ghost, bool predicted) override {
    if (session().world() != nullptr) session().world()->SetPredicted(ghost, predicted);
  }
  void SetView(const View& view) override {
    session().SetView(view);
    link().Flush();
  }

 private:
  absl::Status KeepSnapshot(absl::Status status) {
    if (session().snapshot()) snapshot_ = session().snapshot();
    return status;
  }

  // The session has none between a Welcome and its first snapshot.
  std::shared_ptr<const GhostSnapshot> snapshot_ = std::make_shared<GhostSnapshot>();
};

class FrameClient final : public SessionClient<netplay::FrameSession> {
 public:
  using SessionClient::SessionClient;

  std::optional<WorldView> confirmed_world() const override { return ViewOf(session().confirmed_state()); }
  Vec3 DisplayPosition(Entity entity) const override { return session().drawn().Position(entity); }
  const GhostSnapshot& snapshot() const override { return no_snapshot_; }
  void SetPredicted(Entity /*ghost*/, bool /*predicted*/) override {}
  void SetView(const View& /*view*/) override {}

 private:
  GhostSnapshot no_snapshot_;
};

template <class Kind>
absl::StatusOr<std::unique_ptr<Client>> Start(std::unique_ptr<Kind> client, bool wait) {
  if (wait) RETURN_IF_ERROR(client->AwaitFirstState());
  return client;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Client>> internal::StartClient(std::unique_ptr<Dialer> dialer,
                                                              ClientOptions options,
                                                              const ConnectOptions& connect, bool wait) {
  if (options.mode == ClientMode::kRelay)
    return absl::InvalidArgumentError("a relay world needs a RelayClient");
  Link::Prepare(options, connect);
  if (options.mode == ClientMode::kGhost)
    return Start(std::make_unique<GhostClient>(options, std::move(dialer), connect), wait);
  RETURN_IF_ERROR(ToAbsl(netplay::FrameSession::Check(options)));
  return Start(std::make_unique<FrameClient>(options, std::move(dialer), connect), wait);
}

absl::StatusOr<std::unique_ptr<Client>> Client::Connect(const std::string& address, ClientOptions options,
                                                        const ConnectOptions& connect) {
  return internal::StartClient(internal::GrpcDialer(address, connect.credentials), std::move(options),
                               connect, /*wait=*/true);
}

}  // namespace tactus
