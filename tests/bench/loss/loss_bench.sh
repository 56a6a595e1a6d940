#!/usr/bin/env bash
exec unshare --map-root-user --net python3 tests/bench/loss/loss_bench.py ./tactus "$@"
