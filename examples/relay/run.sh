#!/usr/bin/env bash
# Generates Python stubs from api/, and runs the clients on them. The first run installs Python.
# PYTHON names another one, which needs grpcio and grpcio-tools.
set -euo pipefail

usage() {
  cat >&2 <<END
usage: $0 demo WORLD [--server HOST:PORT]      two players, and then a spectator
       $0 player WORLD --player P [FLAG...]
       $0 spectator WORLD [FLAG...]
       $0 stubs DIR                            only generate
END
  exit 2
}

here=$(dirname "${BASH_SOURCE[0]}")
(($# >= 2)) && [[ $1 =~ ^(demo|player|spectator|stubs)$ ]] || usage
action=$1
shift
python=${PYTHON:-$("$here/../../tools/install" python)/bin/python}

generate_stubs() {
  mkdir -p "$1"
  "$python" -m grpc_tools.protoc -I"$here/../../api" --python_out="$1" --pyi_out="$1" --grpc_python_out="$1" \
    tactus/v1/resources.proto tactus/v1/play_service.proto
}

if [[ $action == stubs ]]; then
  generate_stubs "$1"
  exit
fi

# Clients run in the background, so that a signal to this script ends them too.
stubs=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null || true; rm -r "$stubs"' EXIT
generate_stubs "$stubs"
export PYTHONPATH=$stubs PYTHONUNBUFFERED=1 PYTHONDONTWRITEBYTECODE=1

if [[ $action == demo ]]; then
  for player in 1 2; do "$python" "$here/player.py" "$@" --player "$player" >/dev/null & done
  sleep 2
  action=spectator
fi
"$python" "$here/$action.py" "$@" &
wait $!
