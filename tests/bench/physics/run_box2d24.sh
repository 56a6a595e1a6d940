#!/usr/bin/env bash
# usage: tests/bench/physics/run_box2d24.sh
#
# Runs the system's Box2D 2.4 as a peer of physics_bench. It first builds the peer with the system's compiler, or
# $CXX, unless that is done. The program is in the cache that tools/install uses.
set -euo pipefail

# Under Bazel this file is a link into the checkout.
cd "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../../.."
compiler=${CXX:-c++}
sources=(tests/bench/physics/{box2d24_peer,peer,timed_engine}.cc)
headers=(tests/bench/physics/{engine,peer,scenes,timed_engine}.h tests/bench/common/thread_time.h)

if ! "$compiler" -E -x c++ - <<<'#include <box2d/b2_world.h>' &>/dev/null; then
  echo "Box2D 2.4 or a C++ compiler is missing. On Debian: apt-get install libbox2d-dev g++" >&2
  exit 1
fi

cache=${TACTUS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tactus}
program=$cache/box2d24-$(cat "${sources[@]}" "${headers[@]}" | sha256sum | cut -c1-12)
if [[ ! -e $program ]]; then
  echo "Building the Box2D 2.4 peer as $program (once)" >&2
  mkdir -p "$cache"
  "$compiler" -std=c++20 -O2 -DNDEBUG -I. "${sources[@]}" -lbox2d -o "$program.$$" >&2
  mv "$program.$$" "$program"
fi
exec "$program"
