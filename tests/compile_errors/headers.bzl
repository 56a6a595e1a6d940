"""Gives a test the headers of a library, as data."""

def _headers_of_impl(ctx):
    return [DefaultInfo(files = ctx.attr.library[CcInfo].compilation_context.headers)]

headers_of = rule(
    implementation = _headers_of_impl,
    attrs = {"library": attr.label(providers = [CcInfo])},
)
