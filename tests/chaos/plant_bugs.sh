#!/usr/bin/env bash
# Shows that the fault simulation can fail: plants each bug in the working tree in turn, expects a run to catch
# it, and puts the file back. With an argument, it plants only the bugs whose description has that text.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

original=$(mktemp)
planted=
trap '[[ -z $planted ]] || cat "$original" >"$planted"; rm "$original"' EXIT
missed=0
only=${1:-}

# usage: plant WHAT FILE RIGHT WRONG
plant() {
  local text verdict
  [[ $1 == *"$only"* ]] || return 0
  text=$(<"$2")
  [[ $text == *"$3"* ]] || {
    echo "$2 no longer has: $3" >&2
    exit 2
  }
  cp "$2" "$original"
  planted=$2
  printf '%s\n' "${text/"$3"/"$4"}" >"$2"
  tools/bazel build --noshow_progress --ui_event_filters=-info --show_result=0 //tests/chaos
  if verdict=$(bazel-bin/tests/chaos/chaos --runs 1000 --max_failures 1 2>&1 >/dev/null); then
    echo "MISSED: $1"
    missed=$((missed + 1))
  else
    printf 'Caught: %s\n%s\n' "$1" "$verdict"
  fi
  cat "$original" >"$planted"
  planted=
}

plant "a commit is not synced" services/store/sqlite_store.cc \
  'synchronous = FULL' 'synchronous = NORMAL'
plant "a former owner's call is acknowledged" services/host/journal_writer.cc \
  'status.ok() && waiter.line->fenced()' 'false'
plant "a recovery keeps its epoch" services/journal/recovery.cc \
  'if (!record.clean || record.rules' 'if (record.rules'
plant "a command that is sent again is applied again" sim/netplay/host/player_input_channel.cc \
  'command.sequence > outcomes_.last()' 'command.sequence >= outcomes_.last()'
plant "a checkpoint is not followed by a whole note" services/host/world_journal.cc \
  '  wants_whole_note_ = true;' ''
plant "an outcome is sent before its frame is durable" services/host/world_journal.cc \
  'context_ == nullptr ? done() : listeners_.push_back(std::move(done));' 'done();'
plant "a former owner sends an outcome" services/host/journal_writer.cc \
  'if (!listener.line->fenced()) listener.done();' 'listener.done();'
plant "a retry overtakes its first attempt" services/host/host.cc \
  'if (writer_->HasUnsavedReceipt(key))' 'if (writer_->HasUnsavedReceipt(key) && key.empty())'
plant "a paused world ignores a new view" sim/netplay/host/session.cc \
  'if (ghosts_) ghosts_->SetView(*view);' 'if (ghosts_ && !world_.stands_still()) ghosts_->SetView(*view);'
plant "a message that is repeated is delivered again" sim/netplay/datagrams/message_order.cc \
  'if (number <= count_) continue;' 'if (number < count_) continue;'
plant "a paused world's last snapshot can be lost" sim/netplay/host/ghost_sender.cc \
  'order.may_be_lost = !world.stands_still() &&' 'order.may_be_lost ='
plant "worlds run on while the store is stalled" services/host/journal_writer.cc \
  'Lag(now) <= options_.max_lag &&' ''
((missed == 0))
