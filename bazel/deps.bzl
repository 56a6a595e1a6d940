"""Exposes the toolchain that tools/bazel installs as @deps: libraries, tools and compilers."""

def _library(headers = [], libs = [], deps = [], cross_deps = []):
    return struct(headers = headers, libs = libs, deps = deps, cross_deps = cross_deps)

# A name in `libs` that ends in * stands for every shared library with that prefix.
_LIBRARIES = {
    "absl": _library(["absl"], ["absl_*"]),
    "benchmark": _library(["benchmark"], ["benchmark"]),
    "boost": _library(["boost"]),
    "cli11": _library(["CLI"]),
    "entt": _library(["entt"]),
    "grpc": _library(["grpc", "grpcpp"], ["grpc++", "grpc", "gpr"], ["absl", "protobuf"]),
    "grpc_reflection": _library([], ["grpc++_reflection"], ["grpc"]),
    "gtest": _library(["gtest", "gmock"], ["gmock", "gtest"]),
    "gtest_main": _library([], ["gmock_main"], ["gtest"]),
    "highway": _library(["hwy"], ["hwy"]),
    "json": _library(["nlohmann"]),
    "jwt": _library(["jwt-cpp"], [], ["json", "openssl"]),
    "libpq": _library(["libpq-fe.h", "postgres_ext.h"], ["pq"]),
    "openssl": _library(["openssl"], ["ssl", "crypto"]),
    "prometheus": _library(["prometheus"], ["prometheus-cpp-pull", "prometheus-cpp-core"]),
    "protobuf": _library(["google", "utf8_range.h", "utf8_validity.h"], ["protobuf", "utf8_validity"], ["absl"]),
    "rapidjson": _library(["rapidjson"]),
    "sqlite": _library(["sqlite3.h"], ["sqlite3"]),
    "xxhash": _library(["xxhash.h"]),  # Used inline, so that sim/ links no prebuilt library.
    "yaml": _library(["yaml.h"], ["yaml"]),
    "zstd": _library(["zstd.h", "zstd_errors.h"], ["zstd"], cross_deps = ["@zstd_sources//:zstd"]),
}

# Copied instead of linked, because _patch_headers edits them.
_PATCHED_HEADERS = ["absl", "grpcpp"]

_TOOLS = ["grpc_cpp_plugin", "grpcurl", "protoc"]

# The prebuilt libraries are for this machine. Other platforms get their headers, and `cross_deps` in their place.
_CROSS = str(Label("//bazel/cross"))

_TRIPLE = "x86_64-conda-linux-gnu"

# The prebuilt absl::Mutex links only with NDEBUG, so `assert` is always off: use TACTUS_CHECK or CHECK.
_COMPILE_FLAGS = ["-DNDEBUG", "-fno-omit-frame-pointer", "-ffp-contract=off"]

# The prebuilt Abseil was mangled by gcc; absl::Cord does not link without this.
_CLANG_ABI_FLAGS = ["-fclang-abi-compat=17"]

def _run(ctx, argv):
    result = ctx.execute(argv)
    if result.return_code != 0:
        fail("%s failed: %s" % (argv[0], result.stderr))
    return result

def _patch(ctx, path, old, new):
    text = ctx.read(path)
    if old not in text:
        fail("%s no longer contains: %s" % (path, old))
    ctx.file(path, text.replace(old, new), executable = False)

def _patch_headers(ctx):
    # The libraries were built without sanitizers. Abseil's and protobuf's headers change their
    # layout and annotations under one, so they must not notice it.
    end = "#endif  // ABSL_BASE_CONFIG_H_"
    undefs = ["#undef ABSL_HAVE_%s_SANITIZER\n" % kind for kind in ["ADDRESS", "THREAD", "MEMORY"]]
    _patch(ctx, "include/absl/absl/base/config.h", end, "".join(undefs) + end)

    # Pairs with grpc_call_start_batch in tsan_shim.cc.
    path = "include/grpc/grpcpp/support/callback_common.h"
    run = "    static_cast<CallbackWithSuccessTag*>(cb)->Run("
    _patch(ctx, path, run, "#ifdef TACTUS_TSAN\n    __tsan_acquire(cb);\n#endif\n" + run)
    include = "#include <functional>"
    _patch(ctx, path, include, include + "\n#ifdef TACTUS_TSAN\n#include <sanitizer/tsan_interface.h>\n#endif")

def _link_names(ctx, prefix, pattern):
    if not pattern.endswith("*"):
        return [pattern]
    files = sorted([file.basename for file in ctx.path(prefix + "/lib").readdir()])
    return [file[3:-3] for file in files if file.startswith("lib" + pattern[:-1]) and file.endswith(".so")]

def _declare_library(ctx, prefix, name, library):
    root = "include/" + name
    for header in library.headers:
        source = "%s/include/%s" % (prefix, header)
        if header in _PATCHED_HEADERS:
            _run(ctx, ["mkdir", "-p", root])
            _run(ctx, ["cp", "-r", source, root])
        else:
            ctx.symlink(source, "%s/%s" % (root, header))
    return "cc_library(name = %r, hdrs = glob([%r], allow_empty = True), includes = %r, linkopts = select(%r), deps = %r + select(%r))" % (
        name,
        root + "/**",
        [root] if library.headers else [],
        {
            _CROSS: [],
            "//conditions:default": ["-l" + lib for pattern in library.libs for lib in _link_names(ctx, prefix, pattern)],
        },
        [":" + dep for dep in library.deps],
        {_CROSS: library.cross_deps, "//conditions:default": []},
    )

def _system_include_dirs(ctx, compiler):
    output = _run(ctx, compiler + ["-E", "-xc++", "-v", "/dev/null"]).stderr
    lines = output.split("#include <...> search starts here:")[1].split("End of search list.")[0]
    return [line.strip() for line in lines.splitlines() if line.strip()]

def _precompile(ctx, prefix, flags):
    """Returns a folder of precompiled headers, with the clang.sh that uses them."""
    script = ctx.path(ctx.attr._precompile)
    for file in script.dirname.readdir():
        ctx.watch(file)
    return _run(ctx, [script, prefix + "/share/precompiled", ctx.path("include"), prefix + "/bin/clang"] + flags).stdout.strip()

def _declare_compilers(ctx, prefix):
    # --no-default-config keeps the rest of the prefix off the include path.
    clang_flags = ["--no-default-config", "--sysroot=%s/%s/sysroot" % (prefix, _TRIPLE)]
    precompiled = _precompile(ctx, prefix, clang_flags + _CLANG_ABI_FLAGS + _COMPILE_FLAGS)
    clang_dirs = _system_include_dirs(ctx, [prefix + "/bin/clang"] + clang_flags)
    gcc_dirs = _system_include_dirs(ctx, ["%s/bin/%s-gcc" % (prefix, _TRIPLE)])

    # layering_check needs every system header in one module map.
    headers = _run(ctx, ["find", "-L"] + clang_dirs + ["-type", "f"]).stdout.splitlines()
    entries = ['  textual header "%s"\n' % header for header in sorted(headers)]
    ctx.file("toolchain/module.modulemap", 'module "crosstool" [system] {\n%s}\n' % "".join(entries))
    ctx.template("toolchain/BUILD.bazel", ctx.attr._template, {
        "%{clang_abi_flags}": repr(_CLANG_ABI_FLAGS),
        "%{clang_dirs}": repr(clang_dirs + [prefix + "/lib/clang", precompiled]),
        "%{clang_flags}": repr(clang_flags),
        "%{compile_flags}": repr(_COMPILE_FLAGS),
        "%{gcc_dirs}": repr(gcc_dirs),
        "%{precompiled}": precompiled,
        "%{prefix}": prefix,
    })

def _toolchain_deps_impl(ctx):
    prefix = ctx.getenv("TACTUS_TOOLCHAIN")
    if not prefix:
        fail("TACTUS_TOOLCHAIN is not set: run Bazel through tools/bazel")
    build = [
        'package(default_visibility = ["//visibility:public"])',
        'exports_files(glob(["bin/*"]))',
        'filegroup(name = "well_known_protos", srcs = glob(["include/protobuf/**/*.proto"]))',
    ]
    build += [_declare_library(ctx, prefix, name, library) for name, library in _LIBRARIES.items()]
    ctx.file("BUILD.bazel", "\n".join(build) + "\n")
    _patch_headers(ctx)
    for tool in _TOOLS:
        ctx.symlink("%s/bin/%s" % (prefix, tool), "bin/" + tool)
    _declare_compilers(ctx, prefix)

toolchain_deps = repository_rule(
    implementation = _toolchain_deps_impl,
    attrs = {
        "_precompile": attr.label(default = Label(":precompiled/build.sh")),
        "_template": attr.label(default = Label(":toolchain.BUILD.tpl")),
    },
)
