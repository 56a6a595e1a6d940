#!/usr/bin/env bash
TACTUS_TEST_STREAMS_ONLY=1 exec tests/netplay/netplay_test --gtest_filter='-*Datagram*'
