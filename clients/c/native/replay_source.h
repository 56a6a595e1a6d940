#pragma once

#include <memory>
#include <utility>

#include "clients/c/core/local_source.h"
#include "sim/files/replay_cursor.h"

namespace tactus::capi {

// A replay file, which plays at the pace of the client's updates and stops at its last tick.
class ReplaySource final : public LocalSource {
 public:
  ReplaySource(std::unique_ptr<ReplayCursor> cursor, const GhostWorldOptions& options)
      : LocalSource(options), cursor_(std::move(cursor)) {
    ShowFirstState();
  }

  Ticks ticks() const override { return {cursor_->first_tick(), cursor_->last_tick()}; }

 private:
  const World& world() const override { return cursor_->world(); }
  bool CanAdvance() const override { return world().state().tick() < cursor_->last_tick(); }
  Status RunTick() override {
    return cursor_->Step([this](const World& world) { NoteEvents(world); });
  }
  Status MoveTo(int64_t tick) override { return cursor_->Seek(tick); }

  std::unique_ptr<ReplayCursor> cursor_;
};

}  // namespace tactus::capi
