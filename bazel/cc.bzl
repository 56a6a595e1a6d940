"""C++ rules with the project's warnings, which are errors. units.bzl explains `separate`."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")
load(":units.bzl", "units")

_WARNINGS = [
    "-Wall",
    "-Wextra",
    "-Werror",
    "-Wimplicit-fallthrough",
    "-Wno-missing-field-initializers",  # Designated initialisers leave defaults out on purpose.
]

def tactus_library(name, srcs = [], separate = [], copts = [], **kwargs):
    cc_library(name = name, srcs = units(name, srcs, separate), copts = _WARNINGS + copts, linkstatic = True, **kwargs)

def sim_library(name, copts = [], **kwargs):
    """A library of sim/, which game engines must be able to build without exceptions or RTTI."""
    tactus_library(name = name, copts = ["-fno-exceptions", "-fno-rtti"] + copts, **kwargs)

def tactus_binary(name, srcs = [], separate = [], copts = [], **kwargs):
    cc_binary(name = name, srcs = units(name, srcs, separate), copts = _WARNINGS + copts, **kwargs)

def tactus_test(name, srcs = [], separate = [], copts = [], deps = [], size = "small", **kwargs):
    """A GoogleTest program."""
    cc_test(
        name = name,
        srcs = units(name, srcs, separate),
        copts = _WARNINGS + copts,
        deps = deps + ["@deps//:gtest", "@deps//:gtest_main"],
        size = size,
        **kwargs
    )

def tactus_fuzzer(name, tags = [], **kwargs):
    """A libFuzzer program, which links only under --config=fuzz."""
    tactus_binary(name = name, linkopts = ["-fsanitize=fuzzer"], tags = tags + ["manual"], **kwargs)
