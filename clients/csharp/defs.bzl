"""Lays out the C# client for a game. None of this needs .NET."""

load("@rules_cc//cc:defs.bzl", "cc_binary")

def _folder_impl(ctx):
    folder = ctx.actions.declare_directory(ctx.label.name)
    args = ctx.actions.args()
    args.add_all(["-B", "-E", "-s", ctx.file._pack, ctx.attr.form, folder.path])
    args.add_all("--runtime", ctx.files.runtime)
    args.add_all("--files", ctx.files.files)
    args.add_all("--libraries", ctx.files.libraries)
    ctx.actions.run(
        executable = ctx.file._python,
        arguments = [args],
        inputs = [ctx.file._pack] + ctx.files.runtime + ctx.files.files + ctx.files.libraries,
        outputs = [folder],
        mnemonic = "PackCSharp",
    )
    return [DefaultInfo(files = depset([folder]), runfiles = ctx.runfiles([folder]))]

_folder = rule(
    implementation = _folder_impl,
    attrs = {
        "files": attr.label(),
        "form": attr.string(),
        "libraries": attr.label_list(allow_files = True),
        "runtime": attr.label_list(allow_files = True),
        "_pack": attr.label(default = Label(":pack.py"), allow_single_file = True),
        "_python": attr.label(default = "@python", allow_single_file = True),
    },
)

def tactus_csharp(name, game, libraries = [], **kwargs):
    """Declares NAME_unity and NAME_dotnet, which are the SDK's folders unity/ and dotnet/, and NAME_games.

    NAME_games is the generated file, Games.g.cs, which both folders have. All are built only when they are named.

    Args:
      name: The start of the targets' names.
      game: A library that defines tactus::DefineGame.
      libraries: The native libraries, for the Unity package's Plugins. The .NET project finds its own in the
        SDK's other folders.
      **kwargs: For each target, such as `visibility`.
    """
    kwargs["tags"] = kwargs.get("tags", []) + ["manual"]
    generator = name + "_generator"
    cc_binary(name = generator, deps = [Label(":generator_main"), game], **kwargs)
    native.genrule(
        name = name + "_games",
        srcs = [generator],  # As a tool, the engine would be compiled a second time.
        outs = [name + "_generated/Games.g.cs"],
        cmd = "$(execpath %s) >$@" % generator,
        **kwargs
    )
    runtime = [Label(":runtime"), name + "_games"]
    _folder(name = name + "_unity", form = "unity", runtime = runtime, files = Label(":unity"), libraries = libraries, **kwargs)
    _folder(name = name + "_dotnet", form = "dotnet", runtime = runtime, files = Label(":dotnet"), **kwargs)
