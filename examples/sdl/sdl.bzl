"""The repository @sdl, which installs tools/sdl.lock when a target first needs it."""

_BUILD = """cc_library(
    name = "sdl",
    hdrs = glob(["include/SDL3/*.h"]),
    includes = ["include"],
    linkopts = {linkopts},
    visibility = ["//visibility:public"],
)
"""

def _sdl_impl(ctx):
    ctx.watch(ctx.attr._lock)
    ctx.getenv("TACTUS_TOOLCHAIN")  # It moves when the cache does.
    result = ctx.execute([ctx.path(ctx.attr._install), "sdl"], timeout = 3600)
    if result.return_code != 0:
        fail("SDL did not install: " + result.stderr)
    prefix = result.stdout.strip()
    ctx.symlink(prefix + "/include/SDL3", "include/SDL3")
    ctx.file("BUILD.bazel", _BUILD.format(linkopts = [prefix + "/lib/libSDL3.so", "-Wl,-rpath,%s/lib" % prefix]))

sdl_repository = repository_rule(
    implementation = _sdl_impl,
    attrs = {
        "_install": attr.label(default = Label("//:tools/install")),
        "_lock": attr.label(default = Label("//:tools/sdl.lock")),
    },
    local = True,
)
