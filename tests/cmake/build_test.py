"""Builds the template of a game with CMake, installs Tactus from there, and builds the stock game on that.

gcc compiles it with no precompiled header, no extension to C++20 and no 128-bit integer, as MSVC would.
"""

import re
import shutil
import socket

import pytest
from project import CHECKOUT, RUN_PATH, TOOLCHAIN, Project, gnu
from support import Server, attempt, given, run

STRICT = {"CMAKE_CXX_FLAGS": "-pedantic-errors -DTACTUS_NO_INT128", "CMAKE_C_FLAGS": "-pedantic-errors"}
SCENES = sorted(CHECKOUT.glob("examples/scenes/*.yaml"))
ARENA = CHECKOUT / "examples/arena/arena.yaml"


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template") / "my game"  # Paths on Windows often have spaces.
    shutil.copytree(CHECKOUT / "deploy/game", folder)
    (folder / "third_party").mkdir()
    (folder / "third_party/tactus").symlink_to(CHECKOUT)
    project = Project(folder, folder / "build")
    project.configure(TACTUS_INSTALL="ON", **STRICT)
    project.build()
    return project


@pytest.fixture(scope="module")
def installed(template, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    template.install(folder / "first")
    prefix = (folder / "first").rename(folder / "moved")
    source = shutil.copytree(CHECKOUT / "tests/cmake/installed", folder / "source")
    for game in ("examples/arena", "examples/football"):
        shutil.copytree(CHECKOUT / game, source / game)
    shutil.copy(CHECKOUT / "services/cli/stock_game.cc", source)
    project = Project(source, folder / "build", prefixes=[prefix, TOOLCHAIN])
    project.configure(CMAKE_UNITY_BUILD="ON", CMAKE_UNITY_BUILD_BATCH_SIZE=0, **STRICT)
    project.build()
    return project


def test_the_templates_client_plays_with_the_server_that_bazel_built(template, tmp_path):
    with Server(given("GAME"), data=tmp_path) as server:
        server.call("world", "create", "start", template.source / "scenes/start.yaml")
        output = run(template.built / "client", server.addresses["web"], "start")
    assert int(re.fullmatch(r"Age (\d+)\n", output)[1]) >= 29


def test_a_shared_library_exports_the_c_api_and_nothing_else(template):
    header = (CHECKOUT / "clients/c/include/tactus.h").read_text()
    symbols = run(gnu("nm"), "--dynamic", "--defined-only", "-j", template.built / "libgame_client.so")
    assert set(symbols.split()) == set(re.findall(r"^TACTUS_API [^(]*?(\w+)\(", header, re.MULTILINE))


@pytest.mark.parametrize("scene", [ARENA, *SCENES], ids=lambda scene: scene.stem)
def test_an_installed_package_gives_the_golden_hashes(installed, scene, tmp_path):
    ticks = 1000 if scene == ARENA else 10
    golden = next(scene.parent.glob("*.hashes")).read_text()
    pinned = re.search(f"^{scene.name} {ticks} (\\w+)", golden, re.MULTILINE)[1]
    run(given("TACTUS"), "run", scene, "--ticks=0", "--save", tmp_path / "save")
    assert run(installed.built / "print_hash", tmp_path / "save", ticks) == f"{ticks} {pinned}\n"


def test_a_static_library_is_one_file_that_an_engines_own_build_can_link(installed, tmp_path):
    inputs = installed.source / "print_hash.c", installed.built / "libstock_client.a"
    libraries = f"-L{TOOLCHAIN}/lib", RUN_PATH, "-lhwy", "-lzstd", "-lstdc++", "-lm", "-ldl", "-pthread"
    run(gnu("gcc"), f"-I{CHECKOUT}/clients/c/include", *inputs, *libraries, "-o", tmp_path / "program")


# It comes last, because it changes the template's build.
def test_what_is_switched_off_is_not_linked_and_says_so(template, installed):
    template.configure(TACTUS_FILES="OFF", TACTUS_WEBSOCKET="OFF", **STRICT)
    template.build()
    assert "zstd" not in run(gnu("objdump"), "--private-headers", template.built / "libgame_client.so")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        result = attempt(template.built / "client", f"http://127.0.0.1:{listener.getsockname()[1]}", "start")
    assert result.returncode == 1 and "tactus_connect_hosted" in result.stderr
