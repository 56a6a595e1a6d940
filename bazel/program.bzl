"""A repository for a program that only some targets need."""

def _program_impl(ctx):
    ctx.watch(ctx.attr._install)
    ctx.watch(ctx.attr.lock)
    ctx.getenv("TACTUS_TOOLCHAIN")  # It moves when the cache does.
    result = ctx.execute([ctx.path(ctx.attr._install), ctx.name], timeout = 3600)
    if result.return_code != 0:
        fail("%s did not install: %s" % (ctx.name, result.stderr))
    program = "%s/%s" % (ctx.attr.folder, ctx.attr.program or ctx.name)
    ctx.symlink("%s/%s" % (result.stdout.strip(), program), program)
    ctx.file("BUILD.bazel", 'filegroup(name = %r, srcs = [%r], visibility = ["//visibility:public"])' % (ctx.name, program))

# Installs tools/NAME.lock when a target first needs it. The others of its programs are beside the real file.
program = repository_rule(
    implementation = _program_impl,
    attrs = {
        "folder": attr.string(default = "bin", doc = "Where the package puts the program."),
        "lock": attr.label(mandatory = True),
        "program": attr.string(doc = "The file that @NAME stands for. The default is NAME."),
        "_install": attr.label(default = Label("//:tools/install")),
    },
    local = True,
)
