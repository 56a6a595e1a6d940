#!/usr/bin/env bash
exec "$PYTHON" -B examples/relay/relay_test.py --verbose
