#!/usr/bin/env bash
# Builds every benchmark, and then runs one at a time. Each prints its figures beside its baseline. Keep the
# machine otherwise idle. trace_codec is left out, since it needs a trace.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

quiet=(--noshow_progress --ui_event_filters=-info)
mapfile -t benchmarks < <(tools/bazel query "${quiet[@]}" 'filter("_bench$", //tests/...)')
tools/bazel build "${quiet[@]}" --show_result=0 "${benchmarks[@]}"
for benchmark in "${benchmarks[@]}"; do
  printf '\n== %s\n' "$benchmark"
  tools/bazel run "${quiet[@]}" --show_result=0 "$benchmark"
done
