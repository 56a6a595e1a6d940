"""Installs tools/python.lock when a test first needs it."""

def _python_impl(ctx):
    ctx.watch(ctx.attr._install)
    ctx.watch(ctx.attr._lock)
    ctx.getenv("TACTUS_TOOLCHAIN")  # It moves when the cache does.
    result = ctx.execute([ctx.path(ctx.attr._install), "python"], timeout = 3600)
    if result.return_code != 0:
        fail("Python did not install: " + result.stderr)
    ctx.symlink(result.stdout.strip() + "/bin/python", "bin/python")
    ctx.file("BUILD.bazel", 'filegroup(name = "python", srcs = ["bin/python"], visibility = ["//visibility:public"])')

python_repository = repository_rule(
    implementation = _python_impl,
    attrs = {
        "_install": attr.label(default = Label("//:tools/install")),
        "_lock": attr.label(default = Label("//:tools/python.lock")),
    },
    local = True,
)
