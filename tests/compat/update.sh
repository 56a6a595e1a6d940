#!/usr/bin/env bash
# Records what has been added to the API, the flags, the metrics and the built-in records. It lets nothing go.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
PATH=$(tools/bazel --print-prefix)/bin:$PATH

buf breaking api --against api/released.binpb
buf build api --exclude-source-info --output api/released.binpb

tools/bazel build //:tactus
TACTUS=bazel-bin/tactus PYTHONPATH=tests/python "$(tools/install deploy)/bin/python" -B tests/compat/names.py
