#!/usr/bin/env bash
# usage: pytest.sh FILE [PYTEST_FLAG...]
export PYTHONPATH=$PWD/tests/python
exec "$PYTHON" -B -m pytest -p no:cacheprovider --junitxml="$XML_OUTPUT_FILE" --durations=3 --tb=short \
  -k "${TESTBRIDGE_TEST_ONLY:-}" "$@"
