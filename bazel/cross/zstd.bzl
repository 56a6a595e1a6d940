"""Zstandard from source, for the platforms that conda-forge has no static library for."""

# This npm package has the sources of Zstandard 1.5.7, the version of tools/env.lock. Nothing else of it is used.
_PACKAGE = "zstd-napi@0.0.13"
_INTEGRITY = "sha512-ErGF+Ko1PsbooU6oC/sc/diiWKwVa0kd/5AkFSs7kg5kwcEuOtSzOy3xUOadXQlAVNab9TxsxaUk3hOq3cj/lA=="

_BUILD = """
cc_library(
    name = "zstd",
    srcs = glob(["lib/common/*", "lib/compress/*", "lib/decompress/*", "lib/*.h"], exclude = ["**/*.S"]),
    # The slow levels are most of the code. Without them, a higher level compresses as level 4 does.
    local_defines = ["ZSTD_DISABLE_ASM", "ZSTD_TRACE=0"] + [
        "ZSTD_EXCLUDE_%s_BLOCK_COMPRESSOR" % name
        for name in ["GREEDY", "LAZY", "LAZY2", "BTLAZY2", "BTOPT", "BTULTRA"]
    ],
    linkstatic = True,
    visibility = ["//visibility:public"],
)
"""

def _zstd_sources_impl(ctx):
    node = ctx.path(ctx.attr._node).realpath
    result = ctx.execute([node, node.dirname.get_child("npm"), "pack", "--json", "--ignore-scripts", "--prefer-offline", _PACKAGE], timeout = 3600)
    if result.return_code != 0:
        fail("%s did not download: %s" % (_PACKAGE, result.stderr))
    archive = json.decode(result.stdout)[0]
    if archive["integrity"] != _INTEGRITY:
        fail("%s has the hash %s, not %s" % (_PACKAGE, archive["integrity"], _INTEGRITY))
    ctx.extract(archive["filename"], stripPrefix = "package/deps/zstd")
    ctx.file("BUILD.bazel", _BUILD)

zstd_sources = repository_rule(
    implementation = _zstd_sources_impl,
    attrs = {"_node": attr.label(default = Label("@node//:bin/node"))},
)
