"""Builds C# programs on the binding. It calls the compiler itself, which is several times faster than MSBuild."""

# Everything is compiled for netstandard2.1, so the same files run under .NET and under Mono.
_COMPILE = r"""
set -euo pipefail
dotnet=$(realpath "$1") out=$2 binding=$3 libraries=$4
shift 4
export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_EnableDiagnostics=0
csc() {
  "$dotnet" "${dotnet%/*}"/sdk/*/Roslyn/bincore/csc.dll -nologo -nostdlib -langversion:9 -nullable:enable -unsafe \
    -optimize -deterministic -debug:embedded -warn:9999 -warnaserror \
    -reference:"$(echo "${dotnet%/*}"/packs/NETStandard.Library.Ref/*/ref/netstandard2.1/netstandard.dll)" "$@"
}
csc -target:library -out:"$out/Tactus.Client.dll" "$binding"/Runtime/*.cs
csc -target:exe -out:"$out/Program.dll" -reference:"$out/Tactus.Client.dll" "$@"
echo '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"},
  "configProperties": {"System.Globalization.Invariant": true}}}' >"$out/Program.runtimeconfig.json"
cp $libraries "$out"
"""

# A program that is another's data has no runfiles of its own, and starts among the other's.
_LAUNCH = """#!/usr/bin/env bash
set -euo pipefail
root=${{RUNFILES_DIR:-$0.runfiles}}/{workspace}
[[ -d $root ]] || root=.
export DOTNET_EnableDiagnostics=0
exec "$(realpath "$root/{runtime}")" "$(realpath "$root/{folder}/Program.dll")" "$@"
"""

def _assemblies_impl(ctx):
    folder = ctx.actions.declare_directory(ctx.label.name)
    sources = [file for file in ctx.files.srcs if file.extension == "cs"]
    libraries = " ".join([file.path for file in ctx.files.libraries])
    ctx.actions.run_shell(
        command = _COMPILE,
        arguments = [ctx.file._dotnet.path, folder.path, ctx.file.binding.path, libraries] + [file.path for file in sources],
        inputs = [ctx.file._dotnet, ctx.file.binding] + ctx.files.libraries + sources,
        outputs = [folder],
        mnemonic = "CSharpCompile",
    )
    return [DefaultInfo(files = depset([folder]))]

_assemblies = rule(
    implementation = _assemblies_impl,
    attrs = {
        "binding": attr.label(allow_single_file = True),
        "libraries": attr.label_list(allow_files = True),
        "srcs": attr.label_list(allow_files = True),
        "_dotnet": attr.label(default = "@dotnet", allow_single_file = True),
    },
)

def _launcher_impl(ctx):
    script = ctx.actions.declare_file(ctx.label.name)
    text = _LAUNCH.format(workspace = ctx.workspace_name, runtime = ctx.file.runtime.short_path, folder = ctx.file.assemblies.short_path)
    ctx.actions.write(script, text, is_executable = True)
    runfiles = ctx.runfiles([ctx.file.runtime, ctx.file.assemblies] + ctx.files.data)
    return [DefaultInfo(executable = script, runfiles = runfiles.merge_all([data[DefaultInfo].default_runfiles for data in ctx.attr.data]))]

_LAUNCHER_ATTRS = {
    "assemblies": attr.label(allow_single_file = True),
    "data": attr.label_list(allow_files = True),
    "runtime": attr.label(allow_single_file = True),
}

_launcher = rule(implementation = _launcher_impl, attrs = _LAUNCHER_ATTRS, executable = True)
_launcher_test = rule(implementation = _launcher_impl, attrs = _LAUNCHER_ATTRS, test = True)

def csharp_program(name, mono, srcs, binding, libraries, is_test = False, **kwargs):
    """Declares a program for each runtime. Both are manual, since each installs its runtime.

    Args:
      name: Of the one that runs under .NET.
      mono: Of the one that runs under Mono.
      srcs: C# files, one of which has Main. Other files are ignored.
      binding: A NAME_dotnet of tactus_csharp.
      libraries: The same game's native library, and any others that the program calls.
      is_test: Whether the two are tests.
      **kwargs: For both, such as `data`.
    """
    assemblies = name + "_assemblies"
    _assemblies(name = assemblies, srcs = srcs, binding = binding, libraries = libraries, tags = ["manual"])
    declare = _launcher_test if is_test else _launcher
    declare(name = name, assemblies = assemblies, runtime = "@dotnet", tags = ["manual"], **kwargs)
    declare(name = mono, assemblies = assemblies, runtime = "@mono", tags = ["manual"], **kwargs)
