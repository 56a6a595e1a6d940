"""Lets Bazel's built-in packages load without Skylib."""

def bzl_library(name, **_kwargs):
    native.filegroup(name = name)
