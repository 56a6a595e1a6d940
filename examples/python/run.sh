#!/usr/bin/env bash
# Runs follow.py with these arguments, on stubs that it generates first.
set -euo pipefail

here=$(dirname "${BASH_SOURCE[0]}")
export PYTHON=${PYTHON:-$("$here/../../tools/install" python)/bin/python}
stubs=$(mktemp -d)
trap 'rm -r "$stubs"' EXIT
"$here/stubs.sh" "$stubs"
PYTHONPATH=$stubs "$PYTHON" -B -u "$here/follow.py" "$@"
