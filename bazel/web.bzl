"""Builds and tests TypeScript with the pinned Node.js and the npm packages of clients/web/package-lock.json.

Bazel never looks inside node_modules, which has thousands of files. An action depends on the copy of the lock file
that lies beside it, and finds the packages from there.
"""

load(":program.bzl", "program")

_LOCK = Label("@web_packages//:package-lock.json")
_NODE = Label("@node//:node")
_CLIENT = Label("//clients/web:dist")

def _web_packages_impl(ctx):
    for file in ctx.attr._manifests:
        ctx.file(file.name, ctx.read(file), executable = False, legacy_utf8 = False)
    node = ctx.path(ctx.attr._node).realpath
    npm = node.dirname.get_child("npm")
    ctx.report_progress("Installing npm packages")
    result = ctx.execute([node, npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"], timeout = 3600)
    if result.return_code != 0:
        fail("the npm packages did not install: " + result.stderr)
    ctx.file(".bazelignore", "node_modules\n", executable = False)
    ctx.file("BUILD.bazel", 'exports_files(["package-lock.json"])\n', executable = False)

_web_packages = repository_rule(
    implementation = _web_packages_impl,
    attrs = {
        "_manifests": attr.label_list(default = [
            Label("//clients/web:package.json"),
            Label("//clients/web:package-lock.json"),
        ]),
        "_node": attr.label(default = Label("@node//:bin/node")),
    },
)

# buildifier: disable=unnamed-macro
def web_repositories():
    """Declares @node and @web_packages. Each is installed when a target first needs it."""
    program(name = "node", lock = Label("//:tools/node.lock"))
    _web_packages(name = "web_packages")

_TOOL_ATTRS = {
    "_lock": attr.label(default = _LOCK, allow_single_file = True),
    "_node": attr.label(default = _NODE, allow_single_file = True),
    "_scripts": attr.label(default = Label("//clients/web:build_scripts")),
}

def _run_script(ctx, script, job, inputs, outputs, mnemonic):
    """Runs a script of clients/web/build, with `job` as JSON for its one argument."""
    main = [file for file in ctx.files._scripts if file.basename == script][0]
    ctx.actions.run(
        executable = ctx.file._node,
        arguments = ["--preserve-symlinks", "--preserve-symlinks-main", main.path, json.encode(job)],
        env = {"TACTUS_WEB_LOCK": ctx.file._lock.path},
        inputs = inputs + ctx.files._scripts + [ctx.file._lock],
        outputs = outputs,
        mnemonic = mnemonic,
    )
    return [DefaultInfo(files = depset(outputs), runfiles = ctx.runfiles(outputs))]

def _paths(files):
    return [file.path for file in files]

def _folder_of(label):
    return "/".join([part for part in [label.workspace_root, label.package] if part])

def _web_proto_impl(ctx):
    out = ctx.actions.declare_directory(ctx.label.name)
    job = {
        "includes": [_folder_of(ctx.attr.srcs[0].label), ctx.attr._well_known.label.workspace_root + "/include/protobuf"],
        "out": out.path,
        "protoc": ctx.file._protoc.path,
        "srcs": _paths(ctx.files.srcs),
    }
    return _run_script(ctx, "generate.mjs", job, ctx.files.srcs + ctx.files._well_known + [ctx.file._protoc], [out], "ProtocEs")

web_proto = rule(
    doc = "A folder of TypeScript for @bufbuild/protobuf. Imports are relative to the package of the .proto files.",
    implementation = _web_proto_impl,
    attrs = _TOOL_ATTRS | {
        "srcs": attr.label_list(allow_files = [".proto"], allow_empty = False),
        "_protoc": attr.label(default = Label("@deps//:bin/protoc"), allow_single_file = True),
        "_well_known": attr.label(default = Label("@deps//:well_known_protos")),
    },
)

def _web_library_impl(ctx):
    out = ctx.actions.declare_directory(ctx.label.name)
    job = {"generated": ctx.file.generated.path, "out": out.path, "root": _folder_of(ctx.label) + "/src", "srcs": _paths(ctx.files.srcs)}
    return _run_script(ctx, "compile.mjs", job, ctx.files.srcs + [ctx.file.generated], [out], "Tsc")

web_library = rule(
    doc = "A folder of JavaScript and its types, compiled from the package's src/ with `generated` as src/gen.",
    implementation = _web_library_impl,
    attrs = _TOOL_ATTRS | {
        "generated": attr.label(allow_single_file = True, mandatory = True),
        "srcs": attr.label_list(allow_files = [".ts"]),
    },
)

def _web_archive_impl(ctx):
    out = ctx.actions.declare_file(ctx.label.name + ".tgz")
    return _run_script(ctx, "pack.mjs", {"out": out.path, "srcs": _paths(ctx.files.srcs)}, ctx.files.srcs, [out], "NpmPack")

web_archive = rule(
    doc = "NAME.tgz, as `npm pack` makes it from a folder with these files and folders, one of them a package.json.",
    implementation = _web_archive_impl,
    attrs = _TOOL_ATTRS | {"srcs": attr.label_list(allow_files = True)},
)

def _web_bundle_impl(ctx):
    job = {"client": ctx.file._client.path, "entry": ctx.file.entry.path, "outs": _paths(ctx.outputs.outs)}
    return _run_script(ctx, "bundle.mjs", job, ctx.files.srcs + [ctx.file.entry, ctx.file._client], ctx.outputs.outs, "Esbuild")

web_bundle = rule(
    doc = """A page's script as one minified ES module, and its styles as one sheet with fonts and images inside.

    Sources can import each other, @tactus/client and the npm packages. JSX is Preact's. Types are left to tools/lint.
    """,
    implementation = _web_bundle_impl,
    attrs = _TOOL_ATTRS | {
        "entry": attr.label(allow_single_file = True, mandatory = True),
        "outs": attr.output_list(mandatory = True, doc = "NAME.js, and NAME.css if the sources import styles."),
        "srcs": attr.label_list(allow_files = True, doc = "All that `entry` imports."),
        "_client": attr.label(default = _CLIENT, allow_single_file = True),
    },
)

_LAUNCHER = """#!/usr/bin/env bash
cd "${{RUNFILES_DIR:-$0.runfiles}}/{workspace}" || exit
export TACTUS_WEB_LOCK=$PWD/{lock} TACTUS_WEB_CLIENT=$PWD/{client}
exec {node} --preserve-symlinks --preserve-symlinks-main --import ./{resolver} {flags} {mains} "$@"
"""

_TEST_FLAGS = [
    "--test --test-isolation=none --test-force-exit",
    '${TESTBRIDGE_TEST_ONLY:+"--test-name-pattern=$TESTBRIDGE_TEST_ONLY"}',
    "--test-reporter=spec --test-reporter-destination=stdout",
    '--test-reporter=junit --test-reporter-destination="${XML_OUTPUT_FILE:-/dev/null}"',
]

def _launch(ctx, flags):
    launcher = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(launcher, is_executable = True, content = _LAUNCHER.format(
        workspace = ctx.workspace_name,
        lock = ctx.file._lock.short_path,
        client = ctx.file._client.short_path,
        node = ctx.file._node.short_path,
        resolver = [file for file in ctx.files._scripts if file.basename == "resolve.mjs"][0].short_path,
        flags = " ".join(flags + ctx.attr.node_flags),
        mains = " ".join([file.short_path for file in ctx.files.srcs]),
    ))
    files = ctx.files.srcs + ctx.files.data + ctx.files._scripts + [ctx.file._lock, ctx.file._node, ctx.file._client]
    runfiles = ctx.runfiles(files).merge_all([target[DefaultInfo].default_runfiles for target in ctx.attr.data])
    env = {name: ctx.expand_location(value, ctx.attr.data) for name, value in ctx.attr.env.items()}
    return [DefaultInfo(executable = launcher, runfiles = runfiles), RunEnvironmentInfo(env, getattr(ctx.attr, "env_inherit", []))]

_LAUNCH_ATTRS = _TOOL_ATTRS | {
    "data": attr.label_list(allow_files = True, doc = "Modules that `srcs` import, and files that they use."),
    "env": attr.string_dict(doc = "Values can have $(rootpath LABEL)."),
    "node_flags": attr.string_list(),
    "srcs": attr.label_list(allow_files = [".js", ".mjs", ".ts"], allow_empty = False),
    "_client": attr.label(default = _CLIENT, allow_single_file = True),
}

web_test = rule(
    doc = "Runs files of node:test cases, in one process. They can import @tactus/client and the npm packages.",
    implementation = lambda ctx: _launch(ctx, _TEST_FLAGS),
    attrs = _LAUNCH_ATTRS | {"env_inherit": attr.string_list()},
    test = True,
)

web_binary = rule(
    doc = "Runs one script, which can import what a web_test can.",
    implementation = lambda ctx: _launch(ctx, []),
    attrs = _LAUNCH_ATTRS,
    executable = True,
)
