#!/usr/bin/env bash
# Rewrites every golden file (*.hashes, *.golden) with today's results. Run it after a change that is meant to
# change them. If a scene is not deterministic, it writes nothing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

mapfile -t goldens < <(git ls-files --cached --others --exclude-standard '*.hashes' '*.golden')
tools/bazel build "${goldens[@]/%/.new}"
for golden in "${goldens[@]}"; do
  cmp --silent "bazel-bin/$golden.new" "$golden" && continue
  cat "bazel-bin/$golden.new" >"$golden"
  echo "Updated $golden"
done
