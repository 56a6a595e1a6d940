"""Forwards to the native rules of Bazel 7."""

load("@rules_python//python:defs.bzl", "py_binary", "py_library", "py_test")

def py_binary(**kwargs):
    py_binary(**kwargs)

def py_library(**kwargs):
    py_library(**kwargs)

def py_test(**kwargs):
    py_test(**kwargs)
