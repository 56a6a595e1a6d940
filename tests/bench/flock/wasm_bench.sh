#!/usr/bin/env bash
# usage: wasm_bench.sh WRITE_FLOCK NATIVE NODE RUN_WASI MODULE
#
# A tick of the flock of 10,000 as WebAssembly under Node.js, beside the same program built natively. They take
# turns three times, and the best run of each counts.
set -euo pipefail

image=$(mktemp)
trap 'rm "$image"' EXIT
"$1" >"$image"
for _ in 1 2 3; do
  echo "$("$2" <"$image") $("$3" --no-warnings "$4" "$5" <"$image")"
done | awk '
  NF != 4 || $2 "" != $4 "" { print "A run failed, or the hashes differ: " $0; failed = 1; exit 1 }
  NR == 1 || $1 < native { native = $1 }
  NR == 1 || $3 < wasm { wasm = $3 }
  END {
    if (!failed) printf "A tick of 10,000 agents: native %.3f ms, WebAssembly %.3f ms, %.2f times as long\n", native / 1e6, wasm / 1e6, wasm / native
  }'
