"""A test that a library stays apart from a folder."""

def _impl(ctx):
    headers = ctx.attr.library[CcInfo].compilation_context.headers.to_list()
    found = [header.short_path for header in headers if header.short_path.startswith(ctx.attr.folder + "/")]
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    lines = ["#!/bin/sh"] + ["echo 'It can include %s'" % path for path in found] + ["exit %d" % min(len(found), 1)]
    ctx.actions.write(script, "\n".join(lines) + "\n", is_executable = True)
    return [DefaultInfo(executable = script)]

no_headers_test = rule(
    doc = "Fails if `library`, or anything that it depends on, has a header under `folder`.",
    implementation = _impl,
    attrs = {
        "folder": attr.string(mandatory = True),
        "library": attr.label(mandatory = True, providers = [CcInfo]),
    },
    test = True,
)
