"""Declares the repositories that Tactus builds with."""

load(":deps.bzl", "toolchain_deps")

def _stand_in_impl(ctx):
    source = ctx.path(ctx.attr._anchor).dirname.get_child("stubs").get_child(ctx.name)
    for entry in source.readdir():
        ctx.symlink(entry, entry.basename)

_stand_in = repository_rule(
    implementation = _stand_in_impl,
    attrs = {"_anchor": attr.label(default = Label(":workspace.bzl"))},
    local = True,
)

def _program_impl(ctx):
    ctx.watch(ctx.attr._install)
    ctx.watch(ctx.attr.lock)
    ctx.getenv("TACTUS_TOOLCHAIN")  # It moves when the cache does.
    result = ctx.execute([ctx.path(ctx.attr._install), ctx.name], timeout = 3600)
    if result.return_code != 0:
        fail("%s did not install: %s" % (ctx.name, result.stderr))
    program = "bin/" + ctx.name
    ctx.symlink("%s/%s" % (result.stdout.strip(), program), program)
    ctx.file("BUILD.bazel", 'filegroup(name = %r, srcs = [%r], visibility = ["//visibility:public"])' % (ctx.name, program))

# Installs the program of its own name when a test first needs it.
_program = repository_rule(
    implementation = _program_impl,
    attrs = {
        "lock": attr.label(mandatory = True),
        "_install": attr.label(default = Label("//:tools/install")),
    },
    local = True,
)

# buildifier: disable=unnamed-macro
def tactus_workspace():
    """Declares @deps, @postgres and @python, and registers its C++ toolchains."""

    # Bazel 7 would download these, though its built-in packages only need them to load.
    for name in ["bazel_skylib", "rules_cc", "rules_python"]:
        _stand_in(name = name)
    toolchain_deps(name = "deps")
    for name in ["postgres", "python"]:
        _program(name = name, lock = Label("//:tools/%s.lock" % name))
    native.register_toolchains("@deps//toolchain:all")
