#!/usr/bin/env bash
# Generates Python stubs of the whole API in DIR. The first run installs Python.
# PYTHON names another one, which needs grpcio-tools.
set -euo pipefail

root=$(dirname "${BASH_SOURCE[0]}")/../..
out=${1:?usage: $0 DIR}
mkdir -p "$out"
"${PYTHON:-$("$root/tools/install" python)/bin/python}" -m grpc_tools.protoc -I"$root/api" \
  --python_out="$out" --pyi_out="$out" --grpc_python_out="$out" "$root"/api/tactus/v1/*.proto
