"""Declares the repositories that Tactus builds with."""

load("//bazel/cross:toolchain.bzl", "cross_toolchains")
load("//bazel/cross:zstd.bzl", "zstd_sources")
load(":deps.bzl", "toolchain_deps")
load(":program.bzl", "program")
load(":web.bzl", "web_repositories")

def _stand_in_impl(ctx):
    source = ctx.path(ctx.attr._anchor).dirname.get_child("stubs").get_child(ctx.name)
    for entry in source.readdir():
        ctx.symlink(entry, entry.basename)

_stand_in = repository_rule(
    implementation = _stand_in_impl,
    attrs = {"_anchor": attr.label(default = Label(":workspace.bzl"))},
    local = True,
)

# buildifier: disable=unnamed-macro
def tactus_workspace():
    """Declares @deps and registers its C++ toolchains. The other repositories install when they are first needed."""

    # Bazel 7 would download these, though its built-in packages only need them to load.
    for name in ["bazel_skylib", "rules_cc", "rules_python"]:
        _stand_in(name = name)
    toolchain_deps(name = "deps")
    for name in ["cmake", "mono", "postgres", "python"]:
        program(name = name, lock = Label("//:tools/%s.lock" % name))
    program(name = "dotnet", lock = Label("//:tools/dotnet.lock"), folder = "lib/dotnet")
    program(name = "binaryen", lock = Label("//:tools/binaryen.lock"), program = "wasm-opt")
    program(name = "deploy", lock = Label("//:tools/deploy.lock"), program = "python")
    program(name = "kubernetes", lock = Label("//:tools/kubernetes.lock"), program = "kube-apiserver")
    web_repositories()
    zstd_sources(name = "zstd_sources")

    # These come first, because the native toolchain also suits the cross platform for Linux.
    cross_toolchains()
    native.register_toolchains("@deps//toolchain:all")
