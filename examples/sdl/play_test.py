"""Plays the example with no screen, in each mode against the real server, and from a save."""

import json
import os
from pathlib import Path

import pytest
from support import Server, attempt, eventually, given, run

TACTUS = given("TACTUS")
SCENE = Path("examples/arena/arena.yaml")
NO_SCREEN = os.environ | {"SDL_VIDEO_DRIVER": "dummy", "SDL_RENDER_DRIVER": "software"}


def play(name, *arguments):
    picture = Path(os.environ["TEST_UNDECLARED_OUTPUTS_DIR"]) / f"{name}.png"
    played = json.loads(run(given("AUTOPLAY"), 5, picture, *arguments, env=NO_SCREEN))
    assert played["walked"] > 2 and played["shots"] > 0 and played["shows_fighter"], played
    return played


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(TACTUS, data=tmp_path_factory.mktemp("data")) as server:
        server.call("world", "create", "match", SCENE)
        yield server


@pytest.mark.parametrize("mode", ["ghost", "lockstep", "rollback"])
def test_keys_and_the_mouse_play_a_fighter(server, mode):
    played = play(mode, server.addresses["web"], "match", 1, mode)
    assert (played["hash_checks"] > 0, played["desyncs"]) == (mode != "ghost", 0)
    assert eventually("it has left", lambda: not server.call("world", "get", "match")["players"])


def test_a_save_is_played_with_no_server(tmp_path):
    run(TACTUS, "run", SCENE, "--ticks", 100, "--save", tmp_path / "save")
    play("offline", tmp_path / "save")


def test_the_program_says_why_it_cannot_play(server):
    for arguments, cause in (([], "usage:"), ([server.addresses["web"], "none", 1], "does not exist")):
        result = attempt(given("PROGRAM"), *arguments, env=NO_SCREEN)
        assert result.returncode == 1 and cause in result.stderr
