#!/usr/bin/env bash
# Takes clang's place while outside_game_test builds its game, which would otherwise compile all of Tactus again.
# An object that the checkout has built is copied. The first source of each library is preprocessed too, which
# proves that its headers are found from another repository. The game's sources and every link are clang's work.
set -euo pipefail

[[ " $* " =~ \ -o\ ([^\ ]*/bin/external/tactus/([^\ ]*\.o))\  && -f $TACTUS_OBJECTS/${BASH_REMATCH[2]} ]] ||
  exec "$TACTUS_CLANG" "$@"
object=${BASH_REMATCH[1]}
built=$TACTUS_OBJECTS/${BASH_REMATCH[2]}
siblings=("${built%/*}"/*.pic.o) # Those for WebAssembly end in .o alone.

if [[ $built == "${siblings[0]}" ]]; then
  arguments=()
  while (($# > 0)) && [[ ${2:-} != -fno-validate-pch ]]; do # The precompiled header comes last.
    arguments+=("$1")
    shift
  done
  "$TACTUS_CLANG" "${arguments[@]}" -Xclang -Eonly
else
  echo "$object:" >"${object%.o}.d"
fi
cp "$built" "$object"
