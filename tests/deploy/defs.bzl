"""Rules for the tests of deploy/."""

def _objects_impl(ctx):
    inputs = depset(transitive = [dep[CcInfo].linking_context.linker_inputs for dep in ctx.attr.deps])
    libraries = [library for input in inputs.to_list() for library in input.libraries]
    return [DefaultInfo(files = depset([object for library in libraries for object in library.pic_objects]))]

# The object files of libraries, and of all that they depend on.
objects = rule(implementation = _objects_impl, attrs = {"deps": attr.label_list(providers = [CcInfo])})
