"""Generates C++ from .proto files with the toolchain's protoc and gRPC plugin."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load(":units.bzl", "units")

_ProtoFilesInfo = provider("A target's .proto files and all that they import.", fields = ["files"])

def _protoc_impl(ctx):
    protos = depset(ctx.files.srcs, transitive = [dep[_ProtoFilesInfo].files for dep in ctx.attr.deps])
    root = "/".join([part for part in [ctx.label.workspace_root, ctx.label.package] if part])
    out = "%s/%s" % (ctx.bin_dir.path, root)
    args = ctx.actions.args()
    args.add("-I" + root)
    args.add("-I%s/include/protobuf" % ctx.attr._well_known.label.workspace_root)
    args.add("--cpp_out=" + out)
    if ctx.attr.grpc:
        args.add("--plugin=protoc-gen-grpc=" + ctx.file._plugin.path)
        args.add("--grpc_out=" + out)
    args.add_all(ctx.files.srcs)
    ctx.actions.run(
        executable = ctx.file._protoc,
        arguments = [args],
        inputs = depset(ctx.files._well_known, transitive = [protos]),
        tools = [ctx.file._plugin],
        outputs = ctx.outputs.outs,
        mnemonic = "Protoc",
    )
    return [_ProtoFilesInfo(files = protos)]

_protoc = rule(
    implementation = _protoc_impl,
    attrs = {
        "deps": attr.label_list(providers = [_ProtoFilesInfo]),
        "grpc": attr.bool(),
        "outs": attr.output_list(),
        "srcs": attr.label_list(allow_files = [".proto"]),
        "_plugin": attr.label(default = "@deps//:bin/grpc_cpp_plugin", allow_single_file = True),
        "_protoc": attr.label(default = "@deps//:bin/protoc", allow_single_file = True),
        "_well_known": attr.label(default = "@deps//:well_known_protos"),
    },
)

def cc_proto(name, srcs, deps = [], grpc = False, **kwargs):
    """A library of generated code. Imports and includes are relative to the calling package.

    Args:
      name: the library's name.
      srcs: .proto files.
      deps: other cc_proto targets of the same package, as ":name".
      grpc: whether to generate service stubs too.
      **kwargs: passed to cc_library.
    """
    suffixes = [".pb", ".grpc.pb"] if grpc else [".pb"]
    stems = [src.removesuffix(".proto") + suffix for src in srcs for suffix in suffixes]
    sources = [stem + ".cc" for stem in stems]
    headers = [stem + ".h" for stem in stems]
    _protoc(
        name = name + "_protoc",
        srcs = srcs,
        deps = [dep + "_protoc" for dep in deps],
        grpc = grpc,
        outs = sources + headers,
    )
    cc_library(
        name = name,
        srcs = units(name, sources, separate = [source for source in sources if not source.endswith(".grpc.pb.cc")]),
        hdrs = headers,
        copts = ["-w"],
        includes = ["."],
        linkstatic = True,
        tags = ["generated"],
        deps = deps + ["@deps//:absl", "@deps//:protobuf"] + (["@deps//:grpc"] if grpc else []),
        **kwargs
    )
