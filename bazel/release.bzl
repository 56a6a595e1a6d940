"""Packs a game's binary with all that it needs to run on another machine."""

_SUFFIXES = {"archive": ".tar.gz", "image": ".image.tar", "root": ".root.tar"}

def _pack_impl(ctx):
    args = ctx.actions.args()
    args.add_all(["-B", "-E", "-s", ctx.file._main, ctx.attr.form, ctx.executable.binary, ctx.outputs.out])
    args.add_all("--scenes", ctx.files.scenes)
    args.add_all("--notices", ctx.files.notices)
    args.add("--web-lock", ctx.file._web_lock)
    args.add("--zig", ctx.file._zig)

    # It also reads the toolchain, whose folder is named after its lock and is part of the binary.
    ctx.actions.run(
        executable = ctx.file._python,
        arguments = [args],
        inputs = [ctx.executable.binary, ctx.file._web_lock, ctx.file._zig] + ctx.files.scenes + ctx.files.notices + ctx.files._sources,
        outputs = [ctx.outputs.out],
        mnemonic = "Pack",
        progress_message = "Packing %{output}",
    )

_pack = rule(
    implementation = _pack_impl,
    attrs = {
        "binary": attr.label(mandatory = True, executable = True, cfg = "target"),
        "form": attr.string(values = _SUFFIXES.keys()),
        "notices": attr.label_list(allow_files = True),
        "out": attr.output(mandatory = True),
        "scenes": attr.label_list(allow_files = True),
        "_main": attr.label(default = Label("//deploy/release:release.py"), allow_single_file = True),
        "_python": attr.label(default = "@python", allow_single_file = True),
        "_sources": attr.label(default = Label("//deploy/release")),
        "_web_lock": attr.label(default = "@web_packages//:package-lock.json", allow_single_file = True),
        "_zig": attr.label(default = "@zig", allow_single_file = True),
    },
)

# buildifier: disable=unnamed-macro
def tactus_release(binary, scenes = [], notices = [], **kwargs):
    """Declares NAME_archive, NAME_image and NAME_root, which are built only when they are named.

    They leave NAME.tar.gz, NAME.image.tar and NAME.root.tar. The last has the image's files, for a Containerfile.

    Args:
      binary: NAME, a binary of this package.
      scenes: Scene and prototype files, for share/scenes.
      notices: Licence files. FOLDER/FILE goes to share/licenses/FOLDER/FILE.
      **kwargs: For each target, such as `visibility`.
    """
    for form, suffix in _SUFFIXES.items():
        _pack(
            name = "%s_%s" % (binary, form),
            binary = binary,
            form = form,
            notices = notices,
            out = binary + suffix,
            scenes = scenes,
            tags = ["manual"],
            **kwargs
        )
