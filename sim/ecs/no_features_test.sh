#!/usr/bin/env bash
# Fails if the ECS names a feature that belongs in a module, in its code, its messages or its comments.
set -euo pipefail

# "Match" is also a verb, so only its uses as a noun count.
features='marker|relay|\b(a|the|each|every|its) match(es)?\b|match_?(result|system|end|is)|time_?limit'
features+='|play_?settings|time[-_]?out|hold_?seat'

test -f sim/ecs/world.cc
if grep -RniE --include='*.h' --include='*.cc' "$features" sim/ecs; then
  echo 'Move these into a module, with a hook from docs/modules.md.' >&2
  exit 1
fi
