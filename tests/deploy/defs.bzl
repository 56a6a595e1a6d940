"""Rules for the tests of deploy/."""

load("//bazel/cross:platforms.bzl", "to_platform")

def _objects_impl(ctx):
    inputs = depset(transitive = [dep[CcInfo].linking_context.linker_inputs for dep in ctx.attr.deps])
    libraries = [library for input in inputs.to_list() for library in input.libraries]
    kind = "objects" if ctx.attr.platform else "pic_objects"
    return [DefaultInfo(files = depset([object for library in libraries for object in getattr(library, kind)]))]

# The object files of libraries, and of all that they depend on.
objects = rule(
    implementation = _objects_impl,
    attrs = {"deps": attr.label_list(providers = [CcInfo]), "platform": attr.string()},
    cfg = to_platform,
)
