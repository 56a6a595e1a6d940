#!/usr/bin/env bash
PYTHONPATH=tests/python exec "$PYTHON" -B tests/compat/released_stubs_test.py --verbose
