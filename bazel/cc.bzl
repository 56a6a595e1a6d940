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

def sim_package(name, public, internal_visibility = [Label(":tactus")], **kwargs):
    """Declares the two libraries of a package of sim/, from all of its files that are not tests.

    `:internal` has the code and every header, for Tactus alone. NAME is for everyone, and lets them include only
    the `public` headers. So a new file needs no line in a BUILD file, and is private until it gets one.

    Args:
      name: Of the public library.
      public: Its headers, which docs/compatibility.md promises to keep. With none, there is no such library.
      internal_visibility: Who may depend on `:internal`.
      **kwargs: For `:internal`, such as `deps`.
    """
    tests = ["**/*_test.cc", "**/test*"]
    textual = native.glob(["**/*-inl.h"], allow_empty = True)
    sim_library(
        name = "internal",
        srcs = native.glob(["**/*.cc"], exclude = tests),
        hdrs = native.glob(["**/*.h"], exclude = tests + textual),
        textual_hdrs = textual,
        visibility = internal_visibility,
        **kwargs
    )
    if public:
        cc_library(name = name, hdrs = public, visibility = ["//visibility:public"], deps = [":internal"])

def _bundle_impl(ctx):
    return [cc_common.merge_cc_infos(direct_cc_infos = [dep[CcInfo] for dep in ctx.attr.deps])]

bundle = rule(
    doc = "Stands for all of `deps`: whoever depends on it may include their headers, as a cc_library would not allow.",
    implementation = _bundle_impl,
    attrs = {"deps": attr.label_list(providers = [CcInfo])},
)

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
