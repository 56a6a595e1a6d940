#include "sim/netplay/client/frame_presenter.h"

#include <algorithm>
#include <utility>

#include "sim/ecs/table_view.h"
#include "sim/ecs/world_view.h"
#include "sim/ghosts/client/blend.h"
#include "sim/ghosts/client/smoother.h"

namespace tactus::netplay {
namespace {

using Reason = GhostAppearance::Reason;

// Notes the entities of `state` that `other` lacks, or all if that is null. After a rollback an id can belong
// to another spawn than before, so one with another prototype counts as lacking.
void NoteMissing(const WorldState& state, const WorldState* other, Reason reason,
                 std::vector<GhostAppearance>& appearances) {
  for (const Domain domain : {Domain::kGame, Domain::kMarker}) {
    for (const internal::Table* table : internal::TableView(state).tables(domain)) {
      const EntityProtoId prototype = table->archetype().key().prototype;
      for (uint32_t row = 0; row < table->size(); ++row) {
        const Entity entity = table->EntityAt(row);
        const internal::Table* there =
            other == nullptr ? nullptr : internal::TableView(*other).Locate(entity).table;
        if (there == nullptr || there->archetype().key().prototype != prototype)
          appearances.push_back({entity, reason});
      }
    }
  }
}

}  // namespace

FramePresenter::FramePresenter(GhostWorldOptions options) : options_(std::move(options)) {}

FramePresenter::~FramePresenter() = default;

void FramePresenter::Restart(const Content& content) {
  smoother_ = std::make_unique<internal::Smoother>(options_, content);
  blended_.clear();
  for (const RecordType* type : content.game().types()) {
    blended_.resize(std::max<size_t>(blended_.size(), type->index + 1));
    blended_[type->index] = internal::BlendedLanesOf(*type);
  }
  drawn_ = {.smoother = smoother_.get(), .blended = &blended_};
  if (options_.teleport_speed) drawn_.max_step = Over(*options_.teleport_speed, content.tick_length());
  drawn_.max_step = std::min(drawn_.max_step, options_.teleport_distance.value_or(Fixed::Max()));
}

void FramePresenter::Show(Moment moment, std::vector<GhostAppearance>& appearances) {
  const WorldState& state = *moment.state;
  const bool restarts = state_ == nullptr || moment.is_new_history;
  if (restarts) {
    if (state_ != nullptr) NoteMissing(*state_, nullptr, Reason::kReset, appearances);
    NoteMissing(state, nullptr, Reason::kCameIntoView, appearances);
    Restart(state.content());
  }
  smoother_->BeginFrame({.interpolation_tick = moment.clock});
  if (!restarts && state_ != moment.state) {
    if (moment.revised != nullptr) Smooth(*moment.revised);
    const size_t first = appearances.size();
    NoteMissing(*state_, &state, Reason::kDestroyed, appearances);
    for (size_t i = first; i < appearances.size(); ++i) smoother_->Forget(appearances[i].ghost);
    NoteMissing(state, state_.get(), Reason::kSpawned, appearances);
  }
  // The clock stands still, so nothing would fade.
  if (state.paused()) smoother_->Clear();

  state_ = std::move(moment.state);
  before_ = std::move(moment.before);
  drawn_.state = state_.get();
  drawn_.weight = before_ == nullptr ? Fixed() : 1 - std::clamp(moment.fraction, Fixed(), Fixed(1));
  drawn_.before = drawn_.weight == 0 ? nullptr : before_.get();
  drawn_.tick = Fixed(state_->tick()) - drawn_.weight;
}

void FramePresenter::Smooth(const WorldState& revised) {
  const WorldView shown(*state_);
  WorldView(revised).Each([&](Entity entity, const Position& position) {
    const auto* was = shown.Find<Position>(entity);
    if (was != nullptr && was->value != position.value)
      smoother_->Correct(entity, was->value - position.value);
  });
}

}  // namespace tactus::netplay
