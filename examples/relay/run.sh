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
export PYTHON=${PYTHON:-$("$here/../../tools/install" python)/bin/python}

[[ $action == stubs ]] && exec "$here/../python/stubs.sh" "$1"

# Clients run in the background, so that a signal to this script ends them too.
stubs=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null || true; rm -r "$stubs"' EXIT
"$here/../python/stubs.sh" "$stubs"
export PYTHONPATH=$stubs PYTHONUNBUFFERED=1 PYTHONDONTWRITEBYTECODE=1

if [[ $action == demo ]]; then
  for player in 1 2; do "$PYTHON" "$here/player.py" "$@" --player "$player" >/dev/null & done
  sleep 2
  action=spectator
fi
"$PYTHON" "$here/$action.py" "$@" &
wait $!
