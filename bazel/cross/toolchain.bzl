"""C++ toolchains for other platforms: the pinned clang and lld, with the C and C++ libraries that zig carries."""

load("@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl", "artifact_name_pattern", "feature", "tool_path")
load("//bazel:program.bzl", "program")
load(":platforms.bzl", "PLATFORMS")

_FLAGS = [
    "-O2",
    "-DNDEBUG",
    "-ffp-contract=off",
    "-ffunction-sections",
    "-fdata-sections",
    "-fvisibility=hidden",
    "-DHWY_COMPILE_ONLY_STATIC",  # Choosing at run time needs Highway's prebuilt library.
    "-w",  # The native build gives the warnings.
    "-Wno-c++11-narrowing",  # size_t has 32 bits in WebAssembly.
]

def _config_impl(ctx):
    tools = {"ar": ctx.attr.prefix + "/bin/llvm-ar", "gcc": ctx.attr.sysroot + "/cc"}
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        artifact_name_patterns = [
            artifact_name_pattern(category_name = category, prefix = prefix, extension = ending)
            for category, (prefix, ending) in PLATFORMS[ctx.attr.platform].endings.items()
        ],
        compiler = "clang",
        cxx_builtin_include_directories = [ctx.attr.sysroot.rpartition("/share/")[0], ctx.attr.prefix + "/lib/clang"],
        # lld has no --start-lib for MinGW.
        features = [feature(name = "supports_start_end_lib", enabled = ctx.attr.platform != "windows")],
        target_cpu = ctx.attr.platform,
        target_libc = "zig",
        target_system_name = ctx.attr.platform,
        tool_paths = [
            tool_path(name = name, path = tools.get(name, "/bin/false"))
            for name in ["ar", "cpp", "gcc", "ld", "nm", "objdump", "strip"]
        ],
        toolchain_identifier = ctx.attr.platform,
    )

# The flags are in the sysroot's `cc`, and so is their hash in its path.
cross_toolchain_config = rule(
    implementation = _config_impl,
    attrs = {"platform": attr.string(), "prefix": attr.string(), "sysroot": attr.string()},
    provides = [CcToolchainConfigInfo],
)

_BUILD = """load({rules}, "cross_toolchain_config")

cross_toolchain_config(name = "config", platform = {platform}, prefix = {prefix}, sysroot = {sysroot})

filegroup(name = "empty")

cc_toolchain(
    name = "cc",
    all_files = "sysroot.txt",
    compiler_files = "sysroot.txt",
    dwp_files = ":empty",
    linker_files = ":empty",
    objcopy_files = ":empty",
    strip_files = ":empty",
    supports_param_files = 0,
    toolchain_config = ":config",
    visibility = ["//visibility:public"],
)
"""

def _cross_toolchain_impl(ctx):
    platform = PLATFORMS[ctx.attr.platform]
    prefix = ctx.getenv("TACTUS_TOOLCHAIN")
    zig = ctx.path(ctx.attr._zig).realpath
    for file in ctx.attr._files:
        ctx.watch(file)
    ctx.report_progress("Compiling the C++ library for %s (once)" % ctx.attr.platform)
    result = ctx.execute([ctx.path(ctx.attr._files[0])], timeout = 3600, environment = {
        "CLANG": prefix + "/bin/clang",
        "FLAGS": " ".join(_FLAGS + platform.flags),
        "LINK_FLAGS": " ".join(platform.link_flags).format(zig = zig.dirname.dirname),
        "SYSTEM_LIBRARIES": " ".join(platform.system_libraries),
        "ZIG": str(zig),
        "ZIG_TARGET": platform.zig_target,
    })
    if result.return_code != 0:
        fail("the toolchain for %s did not build: %s" % (ctx.attr.platform, result.stderr))

    # An input of every compile, since a new path for the compiler does not by itself make Bazel run one again.
    ctx.file("sysroot.txt", result.stdout, executable = False)
    ctx.file("BUILD.bazel", _BUILD.format(
        platform = repr(ctx.attr.platform),
        prefix = repr(prefix),
        rules = repr(str(Label(":toolchain.bzl"))),
        sysroot = repr(result.stdout.strip()),
    ))

_cross_toolchain = repository_rule(
    implementation = _cross_toolchain_impl,
    attrs = {
        "platform": attr.string(),
        "_files": attr.label_list(default = [Label(file) for file in [":sysroot.sh", ":cc.sh", ":wasm_memcmp.c", "//bazel:precompiled/sim.h"]]),
        "_zig": attr.label(default = Label("@zig//:bin/zig")),
    },
)

# buildifier: disable=unnamed-macro
def cross_toolchains():
    """Registers a toolchain for each platform. Each is prepared when a target first needs it."""
    program(name = "zig", lock = Label("//:tools/zig.lock"))
    for name in PLATFORMS:
        _cross_toolchain(name = "cross_" + name, platform = name)
        native.register_toolchains(str(Label(":%s_toolchain" % name)))
