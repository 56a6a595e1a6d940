load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")

PREFIX = "%{prefix}"

BINUTILS = PREFIX + "/bin/x86_64-conda-linux-gnu-"

COMPILERS = {
    "clang": {
        "driver": "%{precompiled}/clang.sh",
        "compile": %{clang_flags} + %{clang_abi_flags},
        "link": %{clang_flags} + ["-fuse-ld=lld", "--driver-mode=g++"],
        "include_dirs": %{clang_dirs},
    },
    "gcc": {
        "driver": BINUTILS + "gcc",
        "compile": ["-fno-canonical-system-headers"],
        "link": [],
        "include_dirs": %{gcc_dirs},
    },
}

TOOL_PATHS = {tool: BINUTILS + tool for tool in ["ar", "cpp", "gcov", "ld", "nm", "objcopy", "objdump", "strip"]} | {
    tool: "/bin/false"
    for tool in ["dwp", "llvm-cov", "llvm-profdata"]
}

filegroup(name = "empty")

filegroup(
    name = "module_map",
    srcs = ["module.modulemap"],
)

[(
    config_setting(
        name = "use_" + name,
        define_values = {"compiler": name},
    ),
    cc_toolchain_config(
        name = name + "_config",
        abi_libc_version = "2.28",
        abi_version = "local",
        compile_flags = compiler["compile"] + %{compile_flags},
        compiler = name,
        cpu = "k8",
        cxx_builtin_include_directories = compiler["include_dirs"],
        cxx_flags = ["-std=c++20"],
        dbg_compile_flags = ["-g"],
        host_system_name = "local",
        link_flags = compiler["link"] + ["-L" + PREFIX + "/lib", "-Wl,-rpath," + PREFIX + "/lib", "-Wl,--as-needed"],
        link_libs = ["-lstdc++", "-lm", "-pthread"],
        opt_compile_flags = ["-O2", "-ffunction-sections", "-fdata-sections"],
        opt_link_flags = ["-Wl,--gc-sections"],
        supports_start_end_lib = name == "clang",
        target_libc = "glibc",
        target_system_name = "local",
        tool_paths = TOOL_PATHS | {"gcc": compiler["driver"]},
        toolchain_identifier = name,
        unfiltered_compile_flags = ["-no-canonical-prefixes"] if name == "gcc" else [],
    ),
    cc_toolchain(
        name = name + "_cc",
        all_files = ":module_map",
        compiler_files = ":module_map",
        dwp_files = ":empty",
        linker_files = ":empty",
        module_map = "module.modulemap" if name == "clang" else None,
        objcopy_files = ":empty",
        strip_files = ":empty",
        supports_param_files = 1,
        toolchain_config = name + "_config",
    ),
    toolchain(
        name = name,
        target_compatible_with = ["@platforms//os:linux", "@platforms//cpu:x86_64"],
        target_settings = [":use_" + name],
        toolchain = name + "_cc",
        toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
    ),
) for name, compiler in COMPILERS.items()]
