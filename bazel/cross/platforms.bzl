"""The platforms that clients are built for, and the transition to each."""

def _platform(os, cpu, zig_target, flags, link_flags, endings = {}, system_libraries = []):
    return struct(
        constraints = ["@platforms//os:" + os, "@platforms//cpu:" + cpu, Label(":cross")],
        endings = endings,
        flags = flags,
        link_flags = link_flags,
        system_libraries = system_libraries,
        zig_target = zig_target,
    )

# SSE4.2, which processors have had since 2011. Highway uses it only if it is told that AES is not needed.
_X86_FLAGS = ["-march=x86-64-v2", "-DHWY_DISABLE_PCLMUL_AES"]

PLATFORMS = {
    "linux": _platform(
        os = "linux",
        cpu = "x86_64",
        zig_target = "x86_64-linux-gnu.2.28",
        flags = ["--target=x86_64-linux-gnu", "-fPIC"] + _X86_FLAGS,
        link_flags = ["-Wl,-s,--gc-sections,--icf=all,--as-needed,-z,defs"],
    ),
    "macos": _platform(
        os = "macos",
        cpu = "aarch64",
        zig_target = "aarch64-macos.11.0",
        flags = ["--target=arm64-apple-macos11"],
        link_flags = ["-Wl,-x,-S,-dead_strip,-platform_version,macos,11.0,11.0", "{zig}/lib/zig/libc/darwin/libSystem.tbd"],
        endings = {"dynamic_library": ("lib", ".dylib")},
    ),
    "wasm": _platform(
        os = "wasi",
        cpu = "wasm32",
        zig_target = "wasm32-wasi",
        flags = [
            "--target=wasm32-wasip1",
            "-msimd128",
            "-Os",  # Every player downloads the module.
            "-fno-c++-static-destructors",
            "-fno-exceptions",
            "-DTACTUS_NO_SERVER_CODE",  # The module needs no token.
        ],
        # With the stack first, an overflow traps instead of running into the data.
        link_flags = ["--no-wasm-opt", "-Wl,-s,-O2,--compress-relocations,--stack-first,-z,stack-size=1048576"],
        endings = {"executable": ("", ".wasm")},
    ),
    "windows": _platform(
        os = "windows",
        cpu = "x86_64",
        zig_target = "x86_64-windows-gnu",
        flags = ["--target=x86_64-w64-windows-gnu"] + _X86_FLAGS,
        link_flags = ["-Wl,-s,--gc-sections,--icf=all,--no-insert-timestamp"],
        endings = {"dynamic_library": ("", ".dll"), "executable": ("", ".exe")},
        system_libraries = ["bcrypt", "crypt32", "winhttp", "winmm", "ws2_32"],
    ),
}

# A build for another platform takes none of the flags of the build that asked for it, so the sanitizers and gcc
# share one. Bazel names its folder after the options that differ from the command line's, so each of these has a
# value that no command line gives it.
_FIXED_OPTIONS = {
    "compilation_mode": "opt",
    "copt": ["-DTACTUS_EXPORTS"],
    "force_pic": False,
    "linkopt": ["-fuse-ld=lld"],
    "per_file_copt": ["^$@-O2"],
    "strip": "always",
}

_OPTION = "//command_line_option:"

def _to_platform_impl(_settings, attr):
    if not attr.platform:
        return {}
    options = _FIXED_OPTIONS | {
        "platform_suffix": attr.platform,
        "platforms": str(Label(":" + attr.platform)),
    }
    return {_OPTION + name: value for name, value in options.items()}

# Goes to the platform that the rule's attribute `platform` names. If that is empty, nothing changes.
to_platform = transition(
    implementation = _to_platform_impl,
    inputs = [],
    outputs = [_OPTION + name for name in list(_FIXED_OPTIONS) + ["platform_suffix", "platforms"]],
)
