"""Rules that build for the platforms of platforms.bzl."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load(":platforms.bzl", "PLATFORMS", "to_platform")

def _export_flags(ctx, import_library):
    """Returns the flags that export the C API alone."""
    if ctx.attr.platform == "wasm":
        return ["-mexec-model=reactor", "-Wl,--export=malloc,--export=free,--keep-section=name", "@" + ctx.file._wasm_exports.path]
    if ctx.attr.platform == "windows":
        return ["-Wl,--out-implib," + import_library.path]
    if ctx.attr.platform == "macos":
        return ["-Wl,-exported_symbol,_tactus_*,-install_name,@rpath/libtactus.dylib"]
    return ["-Wl,--version-script,%s,-soname,libtactus.so" % ctx.file._exports.path]

# What clang uses by default, and SIMD.
_WASM_FEATURES = ["bulk-memory", "multivalue", "mutable-globals", "nontrapping-float-to-int", "reference-types", "sign-ext", "simd"]

# Sorting by name puts the instances of a template side by side, where gzip finds what they share. The names then go.
_WASM_PASSES = ["--duplicate-function-elimination", "--reorder-locals", "--reorder-functions-by-name", "--strip-debug"]

def _shrink(ctx, linked):
    """Returns a module with the same code, which is a tenth smaller when it is compressed."""
    module = ctx.actions.declare_file(ctx.label.name + "/tactus.wasm")
    ctx.actions.run(
        executable = ctx.file._wasm_opt,
        arguments = [linked.path, "--no-validation", "-o", module.path] + ["--enable-" + name for name in _WASM_FEATURES] + _WASM_PASSES,
        inputs = [linked],
        outputs = [module],
        mnemonic = "WasmOpt",
    )
    return module

def _client_library_impl(ctx):
    toolchain = find_cpp_toolchain(ctx)
    is_wasm = ctx.attr.platform == "wasm"
    import_library = ctx.actions.declare_file(ctx.label.name + "/tactus.lib") if ctx.attr.platform == "windows" else None
    extras = [import_library] if import_library else []
    outputs = cc_common.link(
        actions = ctx.actions,
        additional_inputs = [ctx.file._wasm_exports if is_wasm else ctx.file._exports],
        additional_outputs = extras,
        cc_toolchain = toolchain,
        feature_configuration = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain, unsupported_features = ["supports_interface_shared_libraries"]),
        linking_contexts = [dep[CcInfo].linking_context for dep in ctx.attr.deps],
        name = ctx.label.name + ("/linked" if is_wasm else "/tactus"),
        output_type = "executable" if is_wasm else "dynamic_library",
        user_link_flags = _export_flags(ctx, import_library),
    )
    if is_wasm:
        module = _shrink(ctx, outputs.executable)
        return [DefaultInfo(files = depset([module]), runfiles = ctx.runfiles([module]))]
    library = outputs.library_to_link.resolved_symlink_dynamic_library or outputs.library_to_link.dynamic_library
    if ctx.attr.platform:
        # cross_binary puts the library beside the program.
        linked = import_library or library
        search = {"linux": ["-Wl,-rpath,$ORIGIN"], "macos": ["-Wl,-rpath,@loader_path"]}.get(ctx.attr.platform, [])
        linker_input = cc_common.create_linker_input(
            owner = ctx.label,
            additional_inputs = depset([linked]),
            user_link_flags = [linked.path] + search,
        )
    else:
        linker_input = cc_common.create_linker_input(owner = ctx.label, libraries = depset([outputs.library_to_link]))
    return [
        DefaultInfo(files = depset([library]), runfiles = ctx.runfiles([library])),
        OutputGroupInfo(import_library = depset(extras)),
        CcInfo(linking_context = cc_common.create_linking_context(linker_inputs = depset([linker_input]))),
    ]

client_library = rule(
    doc = """Links `deps` into one file that exports only the C API: NAME/libtactus.so, tactus.dll, libtactus.dylib or tactus.wasm.

    A cc_binary for the same platform can have it in `deps`.
    """,
    implementation = _client_library_impl,
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
        "platform": attr.string(values = [""] + list(PLATFORMS), doc = "The default is this machine, with its usual toolchain."),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
        "_exports": attr.label(default = Label(":exports.map"), allow_single_file = True),
        "_wasm_exports": attr.label(default = Label(":wasm_exports"), allow_single_file = True),
        "_wasm_opt": attr.label(default = "@binaryen", allow_single_file = True),
    },
    cfg = to_platform,
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)

def _cross_binary_impl(ctx):
    binary = ctx.attr.binary[0][DefaultInfo]
    program = binary.files_to_run.executable
    libraries = [file for file in binary.default_runfiles.files.to_list() if file.extension in ["dll", "dylib", "so"]]
    copies = []
    for file in [program] + libraries:
        copies.append(ctx.actions.declare_file("%s/%s" % (ctx.label.name, file.basename)))
        ctx.actions.run_shell(command = 'cp "$1" "$2"', arguments = [file.path, copies[-1].path], inputs = [file], outputs = copies[-1:])
    return [DefaultInfo(files = depset(copies[:1]), runfiles = ctx.runfiles(copies))]

cross_binary = rule(
    doc = "A cc_binary built for another platform, in the folder NAME. Its runfiles have the client_library that it links, beside it.",
    implementation = _cross_binary_impl,
    attrs = {
        "binary": attr.label(mandatory = True, cfg = to_platform),
        "platform": attr.string(mandatory = True, values = list(PLATFORMS)),
    },
)
