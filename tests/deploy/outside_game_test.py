"""Follows the recipes of the docs in a new repository, with the checkout behind a git URL."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from container import Image
from support import Server, attempt, given, run

CHECKOUT = Path(__file__).resolve().parents[2]
TOOLCHAIN = given("PROTOC").parents[1]
GNU = f"{TOOLCHAIN}/bin/x86_64-conda-linux-gnu-"
HOUR = 3600
COMPILE_ALL = bool(os.environ.get("TACTUS_COMPILE_ALL"))
BRIEF_SERVER = "startup --max_idle_secs=60 --host_jvm_args=-XX:TieredStopAtLevel=1\n"


def git(folder, *arguments):
    identity = "-c", "user.name=Test", "-c", "user.email=test@example.com"
    return run("git", "-C", folder, *identity, "-c", "protocol.file.allow=always", *arguments)


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--no-gpg-sign", "--no-verify", "--message=Start")


def publish_checkout(folder):
    """Returns the URL of a repository with the checkout's files as they are now."""
    for name in git(CHECKOUT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    git(folder, "init")
    commit(folder)
    return folder.as_uri()


def reuse_flags():
    if COMPILE_ALL:
        return ""
    variables = {
        "CLANG_TOOL": CHECKOUT / "tests/deploy/reuse_object.sh",
        "TACTUS_CLANG": TOOLCHAIN / "bin/clang",
        "TACTUS_OBJECTS": Path.cwd(),
    }
    flags = "".join(f"build --action_env={name}={value}\n" for name, value in variables.items())
    # A sandbox costs more than the copy that is made in it, and hides a checkout in the temporary folder.
    return flags + "build --strategy=CppCompile=local --strategy=CppLink=local\n"


def public_targets():
    """Returns the C++ targets of the table in docs/compatibility.md."""
    page = (CHECKOUT / "docs/compatibility.md").read_text()
    return set(re.findall(r"`(//[a-z_/:]+)`", "".join(re.findall(r"^\| `//[^|]*", page, re.MULTILINE))))


def first_script(page):
    return re.search(r"```sh\n(.*?)```", (CHECKOUT / "docs" / page).read_text(), re.DOTALL)[1]


def includes(headers):
    return "".join(f'#include "{header}"\n' for header in headers)


class Game:
    def __init__(self, folder):
        self.folder = folder
        self.built = folder / "bazel-bin"
        self._env = {
            "HOME": str(folder.parent),  # So that no ~/.bazelrc helps.
            "PATH": os.environ["PATH"],
            "npm_config_cache": str(Path.home() / ".npm"),
            "npm_config_userconfig": str(Path.home() / ".npmrc"),
            "TACTUS_CACHE": str(TOOLCHAIN.parent),
            # The submodule's URL is a file.
            "GIT_ALLOW_PROTOCOL": "file",
        }

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_text(text)

    def shell(self, script, check=run, **variables):
        return check("bash", "-euc", script, cwd=self.folder, env=self._env | variables, timeout=HOUR)


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """The game's first repository. A clone of it has to fetch Tactus for itself."""
    url = publish_checkout(tmp_path_factory.mktemp("tactus"))
    first = Game(tmp_path_factory.mktemp("first"))
    first.shell(f"TACTUS_URL={url}\n{first_script('games.md')}")
    commit(first.folder / "my-game")
    return first.folder / "my-game"


@pytest.fixture(scope="module")
def game(origin, tmp_path_factory):
    clone = Game(tmp_path_factory.mktemp("clone"))
    git(clone.folder, "clone", origin, ".")
    (clone.folder / "user.bazelrc").write_text(BRIEF_SERVER + reuse_flags())
    try:
        clone.shell("tools/bazel build //:game //:game_archive //:game_image")
        yield clone
    finally:
        clone.shell("tools/bazel clean --expunge", check=attempt)


def test_its_command_runs_its_own_system(game, tmp_path):
    with Server(game.built / "game", data=tmp_path) as server:
        server.call("world", "create", "start", game.folder / "scenes/start.yaml", "--paused")
        server.call("world", "step", "start", 7)
        assert server.call("entity", "list", "start")[0]["components"]["Age"] == {"ticks": 7}


def test_its_hashes_can_be_pinned(game):
    game.shell("touch game.hashes && tools/bazel build //:game.hashes.new")
    game.shell("cat bazel-bin/game.hashes.new >game.hashes && tools/bazel test //...")
    assert "start.yaml" in (game.folder / "game.hashes").read_text()


def test_its_archive_and_its_image_give_its_hash(game, tmp_path):
    arguments = "--ticks=50", "--json"
    expected = run(game.built / "game", "run", game.folder / "scenes/start.yaml", *arguments)
    run("tar", "-xzf", game.built / "game.tar.gz", "-C", tmp_path)
    assert run("bin/game", "run", "share/scenes/start.yaml", *arguments, cwd=tmp_path / "game") == expected
    with Image(game.built / "game.image.tar") as image:
        assert image.name == "localhost/game:latest"
        result = image.attempt("tactus", "run", "/opt/tactus/share/scenes/start.yaml", *arguments)
        assert result.stdout == expected, result.stderr


def test_its_image_differs_from_the_stock_one_only_in_the_last_layer(game):
    def layers(image):
        return json.loads(run("tar", "-xOf", image, "manifest.json"))[0]["Layers"]

    own, stock = layers(game.built / "game.image.tar"), layers(given("IMAGE"))
    assert [left == right for left, right in zip(own, stock, strict=True)] == [True, True, False]


compiles_all = pytest.mark.skipif(not COMPILE_ALL, reason="it takes minutes: run .ci/full outside")


def check_client(client, game, data):
    """Checks that a build of the template's client/main.c plays with the game's server."""
    with Server(game.built / "game", data=data) as server:
        server.call("world", "create", "start", game.folder / "scenes/start.yaml")
        output = run(client, server.addresses["web"], "start")
    assert int(re.fullmatch(r"Age (\d+)\n", output)[1]) >= 29


@compiles_all
def test_one_command_builds_its_sdk(game, tmp_path):
    game.shell("tools/bazel build //:game_sdk")
    run("tar", "-xzf", game.built / "game.sdk.tar.gz", "-C", tmp_path)
    sdk = tmp_path / "game.sdk"
    for library in "windows-x86_64/tactus.dll", "macos-arm64/libtactus.dylib":
        assert b"my-game" in (sdk / library).read_bytes()
    linux = sdk / "linux-x86_64"
    flags = f"-I{sdk}/include", f"-L{linux}", "-ltactus", f"-Wl,-rpath,{linux}"
    run(f"{GNU}gcc", game.folder / "client/main.c", *flags, "-o", tmp_path / "client")
    check_client(tmp_path / "client", game, tmp_path / "data")


@compiles_all
def test_cmake_alone_builds_its_client(origin, game, tmp_path_factory):
    clone = Game(tmp_path_factory.mktemp("cmake"))
    git(clone.folder, "clone", origin, ".")
    clone.shell(
        first_script("cmake.md"),
        CC=f"{GNU}gcc",
        CXX=f"{GNU}g++",
        CMAKE_GENERATOR="Ninja",
        CMAKE_PREFIX_PATH=str(TOOLCHAIN),  # It has every library, so none is downloaded.
        LDFLAGS=f"-Wl,-rpath,{TOOLCHAIN}/lib,-rpath-link,{TOOLCHAIN}/lib",
        PATH=f"{given('CMAKE').parent}:{os.environ['PATH']}",
    )
    check_client(clone.folder / "build/client", game, tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="module")
def recipes(game):
    shutil.copytree(CHECKOUT / "tests/deploy/recipes", game.folder / "recipes")
    game.shell("tools/bazel build //recipes:all")
    return game.built / "recipes"


def test_the_recipes_of_the_docs_work(game, recipes):
    assert game.shell("tools/bazel test //recipes:all").count("PASSED") == 3


def test_a_client_needs_only_the_rules_and_the_client_library(game, recipes, tmp_path):
    with Server(recipes / "race", data=tmp_path) as server:
        server.call("world", "create", "race", game.folder / "recipes/race.yaml")
        runner, refusal = run(recipes / "client", server.addresses["address"]).splitlines()
    assert runner == "Hare"
    assert refusal.startswith("FAILED_PRECONDITION") and "relay" in refusal


def test_every_header_that_the_docs_name_can_be_included(game):
    pages = "".join(
        page.read_text() for page in (CHECKOUT / "docs").glob("*.md") if page.name != "architecture.md"
    )
    headers = set(re.findall(r"\b(?:sim|clients)/[a-z_/]+\.h\b", pages))
    assert {"sim/tactus.h", "sim/netplay/host/play_host.h", "clients/cpp/client.h"} <= headers
    deps = sorted(f"@tactus{target}" for target in public_targets())
    build = f'cc_library(name = "all_headers", srcs = ["all.cc"], deps = {deps}, testonly = True)'
    game.write({"headers/BUILD.bazel": build, "headers/all.cc": includes(sorted(headers))})
    game.shell("tools/bazel build //headers:all_headers")


def test_only_the_documented_libraries_are_visible(game):
    ours = " + ".join(f"@tactus//{folder}/..." for folder in ("sim", "services", "clients", "tests"))
    found = game.shell(
        f"tools/bazel query 'visible(//:game_lib, kind(\"cc_library|bundle\", {ours}))'"
    ).split()
    visible = {re.sub(r"/(\w+):\1$", r"/\1", label.removeprefix("@tactus")) for label in found}
    # tactus_game links these with a game's rules.
    mains = {"//clients/csharp:generator_main", "//services/cli:main", "//tests/determinism:main"}
    assert visible == public_targets() - {"//api"} | mains | {"//clients/c:core"}


def refusal_of(game, headers, deps):
    build = f"""load("@tactus//bazel:game.bzl", "tactus_game")
tactus_game(name = "prying", srcs = ["prying.cc"], deps = {deps})"""
    game.write({"prying/BUILD.bazel": build, "prying/prying.cc": includes(headers)})
    result = game.shell("tools/bazel build //prying:prying_lib", check=attempt)
    shutil.rmtree(game.folder / "prying")
    assert result.returncode == 1, result.stderr
    return result.stderr


def test_an_internal_header_cannot_be_included(game):
    headers = [
        "sim/ecs/image/image_format.h",
        "sim/ecs/storage/table.h",
        "sim/ecs/world_core.h",
        "sim/ghosts/server/ghost_index.h",
        "sim/systems/steering/agents.h",
    ]
    errors = refusal_of(game, headers, deps=[])
    assert re.findall(r"depend on a module exporting '(.*?)'", errors) == headers, errors


@pytest.mark.parametrize(
    ("target", "header"),
    [("//sim/ecs:internal", "sim/ecs/storage/table.h"), ("//services/store:store", "services/store/store.h")],
)
def test_an_internal_target_cannot_be_named(game, target, header):
    assert re.search(f"{target}'\\s+is not visible", refusal_of(game, [header], deps=[f"@tactus{target}"]))
