"""Builds the client core with a game's rules linked in, for browsers and for other programs."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel/cross:defs.bzl", "client_library")
load("//clients/csharp:defs.bzl", "tactus_csharp")

_CORE = Label("//clients/c:core")
_WHOLE_API = Label("//clients/c")

_FOLDERS = {"linux": "linux-x86_64", "macos": "macos-arm64", "windows": "windows-x86_64"}

# The assembler copies the files in, which takes no time. services/cli/web/embedded.cc reads these symbols.
_EMBED = r"""
gzip --best --no-name <$< >$(execpath {name}.gz)
embed() {{ printf '.globl %s, %s_end\n%s: .incbin "%s"\n%s_end:\n' $$1 $$1 $$1 $$2 $$1; }}
{{
  echo '.section .rodata'
  embed tactus_module $<
  embed tactus_module_gzip $(execpath {name}.gz)
  echo '.section .note.GNU-stack, "", @progbits'
}} >$(execpath {name}.S)
"""

def tactus_wasm(name, game, visibility = None):
    """Declares NAME, which leaves NAME/tactus.wasm, and NAME_embedded, by which a server comes to serve that.

    Args:
      name: Of the module.
      game: A library that defines tactus::DefineGame.
      visibility: Of the module.
    """
    client_library(name = name, platform = "wasm", deps = [game, _CORE], visibility = visibility)
    native.genrule(name = name + "_assembly", srcs = [name], outs = [name + ".S", name + ".gz"], cmd = _EMBED.format(name = name))
    cc_library(
        name = name + "_embedded",
        srcs = [name + ".S"],
        additional_compiler_inputs = [name, name + ".gz"],
        linkstatic = True,
        alwayslink = True,
    )

def _archive_impl(ctx):
    args = ctx.actions.args()
    args.add_all(["-B", "-E", "-s", ctx.file._main, ctx.outputs.out, "--protoc", ctx.file._protoc, "--zig", ctx.file._zig])
    placed = [("include/", ctx.file._header), ("web/", ctx.file._web_client)]
    placed += [("licenses/%s/" % (file.dirname.rpartition("/")[2] or "game"), file) for file in ctx.files.notices]
    for target, place in ctx.attr.files.items():
        extras = getattr(target[OutputGroupInfo], "import_library", depset()) if OutputGroupInfo in target else depset()
        placed += [(place, file) for file in target.files.to_list() + extras.to_list()]
    for place, file in placed:
        args.add_all(["--file", place, file.path])
    ctx.actions.run(
        executable = ctx.file._python,
        arguments = [args],
        inputs = [file for _, file in placed] + ctx.files._sources + [ctx.file._protoc, ctx.file._zig],
        outputs = [ctx.outputs.out],
        mnemonic = "Pack",
        progress_message = "Packing %{output}",
    )

_archive = rule(
    implementation = _archive_impl,
    attrs = {
        "files": attr.label_keyed_string_dict(allow_files = True, doc = "Each goes into the folder that it maps to."),
        "notices": attr.label_list(allow_files = True),
        "out": attr.output(mandatory = True),
        "_header": attr.label(default = Label("//clients/c:include/tactus.h"), allow_single_file = True),
        "_main": attr.label(default = Label("//deploy/release:sdk.py"), allow_single_file = True),
        "_protoc": attr.label(default = "@deps//:bin/protoc", allow_single_file = True),
        "_python": attr.label(default = "@python", allow_single_file = True),
        "_sources": attr.label(default = Label("//deploy/release")),
        "_web_client": attr.label(default = Label("//clients/web:tactus-client"), allow_single_file = True),
        "_zig": attr.label(default = "@zig", allow_single_file = True),
    },
)

# buildifier: disable=unnamed-macro
def tactus_sdk(binary, game, notices = [], visibility = None):
    """Declares NAME_sdk, which leaves NAME.sdk.tar.gz, and its libraries. They are built only when they are named.

    The libraries are NAME_sdk_linux, NAME_sdk_windows and NAME_sdk_macos. NAME_shared is the same library from the usual
    toolchain, whose own libraries it needs: it is quick to build, for tests.

    Args:
      binary: NAME, the game's command.
      game: A library that defines tactus::DefineGame.
      notices: As for tactus_release.
      visibility: Of each target.
    """
    common = {"tags": ["manual"], "visibility": visibility}
    client_library(name = binary + "_shared", deps = [game, _WHOLE_API], **common)
    files = {}
    for platform, folder in _FOLDERS.items():
        library = "%s_sdk_%s" % (binary, platform)
        client_library(name = library, platform = platform, deps = [game, _WHOLE_API], **common)
        files[library] = folder + "/"
    tactus_csharp(name = binary + "_sdk", game = game, libraries = list(files), visibility = visibility)
    files |= {"%s_sdk_%s" % (binary, folder): folder + "/" for folder in ["dotnet", "unity"]}
    _archive(name = binary + "_sdk", files = files, notices = notices, out = binary + ".sdk.tar.gz", **common)
