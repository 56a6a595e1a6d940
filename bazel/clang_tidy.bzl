"""Runs clang-tidy as a build action on each source file or unit, so unchanged ones are not checked again."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load(":units.bzl", "is_unit")

# A finding in a unit has the unit's line, which its #line marks turn into that of the source.
_CHECK = r"""
log=$1 source=$2
shift 2
"$@" >"$log" 2>&1 && exit
awk -F: -v unit="$source" '
  NR == FNR { if (sub(/^#line 1 "/, "")) { sub(/"$/, ""); file = $0; start = FNR } else if (file) place[FNR] = file ":" FNR - start; next }
  index($1, unit) && $2 in place { $0 = place[$2] substr($0, length($1 ":" $2) + 1) }
  { print }' "$source" "$log"
exit 1
"""

def _compiler_flags(ctx, context):
    toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(
        ctx = ctx,
        cc_toolchain = toolchain,
        unsupported_features = ["layering_check", "module_maps"],
    )
    variables = cc_common.create_compile_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        user_compile_flags = ctx.rule.attr.copts,
        include_directories = context.includes,
        quote_include_directories = context.quote_includes,
        system_include_directories = context.system_includes,
        preprocessor_defines = depset(transitive = [context.defines, context.local_defines]),
    )
    return cc_common.get_memory_inefficient_command_line(
        feature_configuration = features,
        action_name = "c++-compile",
        variables = variables,
    )

def _clang_tidy_impl(target, ctx):
    if ctx.rule.kind not in ["cc_binary", "cc_library", "cc_test"] or "generated" in ctx.rule.attr.tags:
        return []
    private_deps = getattr(ctx.rule.attr, "implementation_deps", [])
    context = cc_common.merge_compilation_contexts(
        compilation_contexts = [dep[CcInfo].compilation_context for dep in [target] + private_deps],
    )

    # This clang-tidy is not beside the compiler, so it must be told where the standard library is.
    prefix = find_cpp_toolchain(ctx).ar_executable.rpartition("/bin/")[0]
    flags = _compiler_flags(ctx, context) + ["--gcc-toolchain=" + prefix, "--target=x86_64-conda-linux-gnu"]
    flags += ["-D" + define for define in ctx.rule.attr.local_defines]
    stamps = []
    for source in ctx.rule.files.srcs:
        if not (source.is_source or is_unit(source)) or source.extension != "cc":
            continue
        stamp = ctx.actions.declare_file("%s.tidy/%s.ok" % (ctx.label.name, source.path))
        ctx.actions.run_shell(
            command = _CHECK,
            arguments = [stamp.path, source.path, ctx.attr.precompiled + "/clang.sh", "--quiet", "--config-file=" + ctx.file._config.path, source.path, "--"] + flags,
            env = {"CLANG_TOOL": ctx.attr.clang_tidy},
            inputs = depset(ctx.rule.files.srcs + [ctx.file._config], transitive = [context.headers]),
            outputs = [stamp],
            mnemonic = "ClangTidy",
            progress_message = "Checking %s" % source.short_path,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(clang_tidy = depset(stamps))]

clang_tidy = aspect(
    implementation = _clang_tidy_impl,
    attrs = {
        "clang_tidy": attr.string(mandatory = True, doc = "The program's path, which tools/lint passes."),
        "precompiled": attr.string(mandatory = True, doc = "What precompiled/build.sh made with that version."),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
        "_config": attr.label(default = Label("//:.clang-tidy"), allow_single_file = True),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)
