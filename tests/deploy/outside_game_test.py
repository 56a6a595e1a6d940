"""Follows docs/games.md in a new repository, with the checkout's files behind a git URL."""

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
HOUR = 3600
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
    if os.environ.get("TACTUS_COMPILE_ALL"):
        return ""
    variables = {
        "CLANG_TOOL": CHECKOUT / "tests/deploy/reuse_object.sh",
        "TACTUS_CLANG": TOOLCHAIN / "bin/clang",
        "TACTUS_OBJECTS": Path.cwd(),
    }
    flags = "".join(f"build --action_env={name}={value}\n" for name, value in variables.items())
    # A sandbox costs more than the copy that is made in it, and hides a checkout in the temporary folder.
    return flags + "build --strategy=CppCompile=local --strategy=CppLink=local\n"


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

    def shell(self, script, check=run):
        return check("bash", "-euc", script, cwd=self.folder, env=self._env, timeout=HOUR)


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    url = publish_checkout(tmp_path_factory.mktemp("tactus"))
    start = re.search(r"```sh\n(.*?)```", (CHECKOUT / "docs/games.md").read_text(), re.DOTALL)[1]
    first = Game(tmp_path_factory.mktemp("first"))
    first.shell(f"TACTUS_URL={url}\n{start}")
    commit(first.folder / "my-game")

    # A clone of the game has to fetch Tactus for itself.
    clone = Game(tmp_path_factory.mktemp("clone"))
    git(clone.folder, "clone", first.folder / "my-game", ".")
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
