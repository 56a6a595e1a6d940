#include "sim/netplay/client/desync.h"

#include <algorithm>
#include <string>
#include <utility>

#include "sim/base/text.h"

namespace tactus::netplay {
namespace {

constexpr size_t kMaxDifferences = 16;
constexpr size_t kMaxInOneLine = 3;

}  // namespace

DesyncNotice NoticeOf(const RollbackWorld::Mismatch& mismatch, int64_t epoch) {
  DesyncNotice notice{{epoch, mismatch.states.front().frame()}};
  notice.fingerprints.reserve(mismatch.states.size());
  for (const StateDump& state : mismatch.states) notice.fingerprints.push_back(state.Fingerprint());
  return notice;
}

Desync Diagnose(const RollbackWorld::Mismatch& mismatch, const DesyncEvidence& evidence,
                const Content& content) {
  Desync desync{.tick = mismatch.states.back().tick(),
                .agreed_tick = mismatch.agreed_tick,
                .failure = mismatch.failure};
  const Result<StateDump> server = StateDump::Decode(evidence.dump);
  if (!server.ok()) return desync;
  const auto own = std::ranges::find(mismatch.states, server->frame(), &StateDump::frame);
  if (own == mismatch.states.end()) return desync;
  desync.tick = own->tick();
  desync.exact = evidence.exact;
  if (Result<StateDiff> diff = DiffStates(content, *server, *own, kMaxDifferences); diff.ok())
    desync.diff = *std::move(diff);
  return desync;
}

std::string Desync::ToString() const {
  std::string text = exact ? Concat("desync at tick ", tick)
                           : Concat("desync after tick ", agreed_tick, ", seen at tick ", tick);
  if (!failure.empty()) text += Concat("; the client failed at ", failure);
  const size_t shown = std::min(diff.differences.size(), kMaxInOneLine);
  for (size_t i = 0; i < shown; ++i)
    text += (i == 0 ? ": " : "; ") + tactus::ToString(diff.differences[i], "server", "client");
  if (diff.total > shown) text += Concat("; and ", diff.total - shown, " more");
  return text;
}

}  // namespace tactus::netplay
