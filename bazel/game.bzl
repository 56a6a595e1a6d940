"""Builds a game: its library, its own `tactus` command, its releases and its determinism test."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")
load("//bazel/cross:defs.bzl", "cross_binary")
load(":cc.bzl", "sim_library", "tactus_binary")
load(":release.bzl", "tactus_release")
load(":sdk.bzl", "tactus_sdk", "tactus_wasm")

_SIM = Label("//sim")

_DEFAULT_TICKS = 600

def tactus_game(name, srcs, hdrs = [], deps = [], scenes = [], data = [], golden = None, notices = [], wasm = True, visibility = None, **kwargs):
    """Declares NAME (the command), NAME_lib, NAME_wasm, NAME_sdk, NAME_archive, NAME_image and, with scenes, NAME_determinism_test.

    Args:
      name: The name of the game's command.
      srcs: Sources, one of which defines tactus::DefineGame. They build without exceptions or RTTI.
      hdrs: Headers, for clients and tests of the game.
      deps: Libraries besides //sim. Clients link them too, and they must be as deterministic.
      scenes: As for tactus_determinism_test. The releases have them too, with `data`.
      data: As for tactus_determinism_test.
      golden: As for tactus_determinism_test. The default is NAME.hashes, if there is such a file.
      notices: As for tactus_release: the licences of the game and of `deps`.
      wasm: Whether to build the rules for browsers, as NAME_wasm, which the command serves to anyone.
      visibility: Of the command, the library and the releases.
      **kwargs: For the library, such as `copts`.
    """
    library = ":%s_lib" % name
    sim_library(
        name = library[1:],
        srcs = srcs,
        hdrs = hdrs,
        deps = [_SIM] + [dep for dep in deps if native.package_relative_label(dep) != _SIM],
        separate = srcs,  # A game's private names need not differ.
        alwayslink = True,  # main() calls DefineGame, but cannot depend on it.
        visibility = visibility,
        **kwargs
    )
    if wasm:
        tactus_wasm(name = name + "_wasm", game = library, visibility = visibility)
    tactus_binary(
        name = name,
        deps = [Label("//services/cli:main"), library] + ([name + "_wasm_embedded"] if wasm else []),
        visibility = visibility,
    )
    tactus_release(binary = name, scenes = depset(list(scenes) + data).to_list(), notices = notices, visibility = visibility)
    tactus_sdk(binary = name, game = library, notices = notices, visibility = visibility)
    for found in native.glob([name + ".hashes"], allow_empty = True):
        golden = golden or found
    if scenes or golden:
        tactus_determinism_test(
            name = name + "_determinism_test",
            game = library,
            scenes = scenes,
            data = data,
            golden = golden,
        )

def _declare_players(name, game):
    """Declares NAME_PLATFORM, a program that plays NAME.portable, for each platform that tools/cross can run."""
    common = {"tags": ["manual"], "testonly": True}
    cc_binary(name = name + "_player", deps = [Label("//tests/determinism:portable_main"), game], **common)
    for platform in ["linux", "wasm", "windows"]:
        cross_binary(name = "%s_%s" % (name, platform), binary = name + "_player", platform = platform, **common)

def tactus_determinism_test(name, game, scenes, data = [], golden = None, size = "small"):
    """Plays each scene with random players in several ways that must all give the same hashes.

    It also runs the sync test, and declares NAME_portable, by which tools/cross finds the game.

    Args:
      name: The name of the test.
      game: A library that defines tactus::DefineGame.
      scenes: Scene files, which run for 600 ticks each, or a dict from scene file to ticks.
      data: The prototype files that the scenes include.
      golden: A file of this package, named *.hashes, that pins the results. It starts empty. The target
        GOLDEN.new builds what it should hold, to be copied over it.
      size: Of the test.
    """
    if not scenes:
        fail("a determinism test needs at least one scene")
    ticks = scenes if type(scenes) == "dict" else {scene: _DEFAULT_TICKS for scene in scenes}
    files = depset(list(ticks) + data).to_list()

    def scene_arguments(path):
        return ["$(%s %s) %d" % (path, scene, count) for scene, count in ticks.items()]

    cc_test(
        name = name,
        size = size,
        args = (["--golden $(rootpath %s)" % golden] if golden else []) + scene_arguments("rootpath"),
        data = files + ([golden] if golden else []),
        deps = [Label("//tests/determinism:main"), game],
    )
    program = "$(execpath %s)" % name
    arguments = " ".join(scene_arguments("execpath"))
    native.genrule(
        name = name + "_portable",
        testonly = True,
        srcs = files + [name] + ([golden] if golden else []),
        outs = [name + ".portable"],
        cmd = "{ %s --images %s && %s; } >$@" % (
            program,
            arguments,
            "cat $(execpath %s)" % golden if golden else "%s %s" % (program, arguments),
        ),
        tags = ["manual"],
    )
    if not _SIM.workspace_name:  # tools/cross runs only in Tactus's own repository.
        _declare_players(name, game)
    if golden:
        native.genrule(
            name = name + "_hashes",
            testonly = True,
            srcs = files + [name],  # As a tool, the test would be compiled a second time.
            outs = [golden + ".new"],
            cmd = "%s %s >$@" % (program, arguments),
            tags = ["manual"],
        )
