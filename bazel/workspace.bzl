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

def _postgres_impl(ctx):
    ctx.watch(ctx.attr._install)
    ctx.watch(ctx.attr._lock)
    ctx.getenv("TACTUS_TOOLCHAIN")  # It moves when the cache does.
    result = ctx.execute([ctx.path(ctx.attr._install), "postgres"], timeout = 3600)
    if result.return_code != 0:
        fail("PostgreSQL did not install: " + result.stderr)
    ctx.symlink(result.stdout.strip() + "/bin/postgres", "bin/postgres")
    ctx.file("BUILD.bazel", 'filegroup(name = "postgres", srcs = ["bin/postgres"], visibility = ["//visibility:public"])')

# Installs the server when a test first needs it.
_postgres = repository_rule(
    implementation = _postgres_impl,
    attrs = {
        "_install": attr.label(default = Label("//:tools/install")),
        "_lock": attr.label(default = Label("//:tools/postgres.lock")),
    },
    local = True,
)

# buildifier: disable=unnamed-macro
def tactus_workspace():
    """Declares @deps and @postgres, and registers its C++ toolchains."""

    # Bazel 7 would download these, though its built-in packages only need them to load.
    for name in ["bazel_skylib", "rules_cc", "rules_python"]:
        _stand_in(name = name)
    toolchain_deps(name = "deps")
    _postgres(name = "postgres")
    native.register_toolchains("@deps//toolchain:all")
