"""What CMake decides before it compiles: the sources, the libraries and the flags."""

import re

import pytest
from project import CHECKOUT, TOOLCHAIN, Project
from support import attempt, given

GAME = f"""cmake_minimum_required(VERSION 3.25)
project(game LANGUAGES C CXX)
include(FetchContent)
FetchContent_Declare(Tactus SOURCE_DIR "{CHECKOUT}")
FetchContent_MakeAvailable(Tactus)
tactus_add_game(game ${{ARGUMENTS}})
"""
RULES = CHECKOUT / "deploy/game/game.cc"
# What tells CMake where each library is, by its name in errors.
PLACES = {
    "xxHash": {"TACTUS_XXHASH_INCLUDE_DIR": TOOLCHAIN / "include"},
    "RapidJSON": {"TACTUS_RAPIDJSON_INCLUDE_DIR": TOOLCHAIN / "include"},
    "Boost": {"TACTUS_BOOST_INCLUDE_DIR": TOOLCHAIN / "include"},
    "Highway": {"hwy_DIR": TOOLCHAIN / "lib/cmake/hwy"},
    "zstd": {"zstd_DIR": TOOLCHAIN / "lib/cmake/zstd"},
}
SWITCHES = {"Boost": "TACTUS_WEBSOCKET", "Highway": "TACTUS_SIMD", "zstd": "TACTUS_FILES"}


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    (folder / "CMakeLists.txt").write_text(GAME)
    return Project(folder, folder / "build", prefixes=[])


def configure(game, without=(), **variables):
    """Forgets all of the last case but the compilers, which are slow to detect."""
    places = {key: place for name in PLACES.keys() - without for key, place in PLACES[name].items()}
    defaults = {"ARGUMENTS": f"SOURCES;{RULES}", "CMAKE_CXX_FLAGS": "", "TACTUS_UNITY_BUILD": "OFF"}
    forget = "-UTACTUS_*", "-UFETCHCONTENT_*", "-Uhwy_DIR", "-Uzstd_DIR"
    return game.configure(*forget, check=attempt, **places | defaults | variables)


def commands_of(game, **variables):
    result = configure(game, **variables)
    assert result.returncode == 0, result.stderr
    return game.commands()


def refusal_of(game, **variables):
    result = configure(game, **variables)
    assert result.returncode == 1
    return " ".join(result.stderr.split())


def test_cmake_and_bazel_have_the_same_sources(game):
    compiled = {path for path in commands_of(game) if path.is_relative_to(CHECKOUT)}
    labels = given("SOURCES").read_text().split()
    assert compiled - {RULES} == {CHECKOUT / label[2:].replace(":", "/") for label in labels}


def test_a_projects_fast_math_reaches_neither_its_rules_nor_sim(game):
    commands = commands_of(game, CMAKE_CXX_FLAGS="-ffast-math")
    for source in RULES, CHECKOUT / "sim/math/vector.cc":
        assert re.findall(r"-f(?:no-)?fast-math", commands[source])[-1] == "-fno-fast-math"


@pytest.mark.parametrize("library", PLACES)
def test_a_missing_library_is_named_with_its_switch(game, library):
    refusal = refusal_of(game, without={library})
    assert re.search(f"Tactus needs (the headers of )?{library} ", refusal)
    assert re.findall(r"-D(\w+)=OFF", refusal) == ([SWITCHES[library]] if library in SWITCHES else [])


def test_the_switches_do_without_their_libraries(game):
    commands = commands_of(game, without=SWITCHES, **dict.fromkeys(SWITCHES.values(), "OFF"))
    assert "-DTACTUS_NO_SIMD" in commands[CHECKOUT / "sim/systems/steering/directions.cc"]
    assert CHECKOUT / "sim/files/archive.cc" not in commands
    assert CHECKOUT / "clients/c/websocket/websocket.cc" not in commands
    assert not [path for path in commands if "udp_socket" in path.name]


def test_a_library_that_is_too_old_gives_way_to_the_pinned_one(game, tmp_path):
    old, pinned = tmp_path / "old/include", tmp_path / "pinned"
    old.mkdir(parents=True)
    pinned.mkdir()
    (old / "xxhash.h").write_text("#define XXH_VERSION_MINOR    7\n")
    # The last stands for the download.
    variables = {"CMAKE_PREFIX_PATH": old.parent, "FETCHCONTENT_SOURCE_DIR_TACTUS_XXHASH": pinned}
    commands = commands_of(game, without={"xxHash"}, TACTUS_FETCH="MISSING", **variables)
    command = commands[CHECKOUT / "sim/base/hasher.cc"]
    assert str(pinned) in command and str(old) not in command


@pytest.mark.parametrize("package", ["xxhash", "libhwy", "zstd", "libboost-headers"])
def test_downloads_have_the_versions_that_bazel_builds_with(package):
    version = re.search(f"^{package}=(.*?)=", (CHECKOUT / "tools/env.lock").read_text(), re.MULTILINE)[1]
    assert re.search(f"URL .*/v?{re.escape(version)}[./]", (CHECKOUT / "cmake/Libraries.cmake").read_text())


@pytest.mark.parametrize("arguments", [RULES, f"SHARED;STATIC;SOURCES;{RULES}"], ids=["bare", "both"])
def test_a_wrong_call_is_told_the_usage(game, arguments):
    assert "usage: tactus_add_game(NAME" in refusal_of(game, ARGUMENTS=arguments)
