#!/usr/bin/env bash
exec "$PYTHON" -B examples/python/follow_test.py --verbose
