#!/usr/bin/env bash
# usage: wasm_bench.sh WRITE_FLOCK NATIVE NODE RUN_WASI MODULE
#
# A tick of the flock of 10,000 as WebAssembly under Node.js, beside the same program built natively.
set -euo pipefail

image=$(mktemp)
trap 'rm "$image"' EXIT
"$1" >"$image"
native=$("$2" <"$image")
wasm=$("$3" --no-warnings "$4" "$5" <"$image")
awk '{
  printf "A tick of 10,000 agents: native %.3f ms, WebAssembly %.3f ms, %.2f times as long\n", $1 / 1e6, $3 / 1e6, $3 / $1
  if ($2 "" != $4 "") { print "The hashes differ: " $2 " and " $4; exit 1 }
}' <<<"$native $wasm"
