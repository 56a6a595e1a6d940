"""What comes and goes during the soak. Each function is one visit, which a thread repeats."""

import itertools
import json
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

from support import PATIENCE, SCENES, fetch, given

ARENA = Path("examples/arena/arena.yaml").absolute()
LOBBY = "lobby"  # It lasts for the whole soak.
MODES = ["lockstep", "rollback", "ghost"]
numbers = itertools.count()


def start(server, *arguments):
    command = [given("TACTUS"), *map(str, arguments), "--server", server.addresses["address"]]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def play(server, world, random):
    """Bots play for a moment. Some leave, and some vanish."""
    bots = "bots", world, "--count", random.randint(1, 3), "--mode", random.choice(MODES)
    if random.random() < 0.7:
        assert server.call(*bots, "--seconds", random.randint(1, 2))["desyncs"] == 0
        return
    with start(server, *bots) as process:
        time.sleep(random.uniform(0, 1.5))
        process.kill()


def match(server, random, folder):
    """A world with a name of its own is made, played, saved, forked, restored, exported and deleted."""
    world = f"match-{next(numbers)}"
    fork, copy = f"{world}-fork", f"{world}-copy"
    server.call("world", "create", world, random.choice([ARENA, SCENES / "playground.yaml"]))
    with start(server, "watch", world) as watcher:
        play(server, world, random)
        server.call("save", "create", world, "kept")
        server.call("world", "fork", world, fork, "--tick", server.call("world", "get", world)["tick"] // 2)
        server.call("save", "restore", world, "kept")
        play(server, fork, random)
        server.call("world", "replay", fork, folder / "replay")
        server.call("save", "export", world, "kept", folder / "save")
        server.call("save", "import", copy, folder / "save")
        server.call("save", "delete", world, "kept")
        for name in world, fork, copy:
            server.call("world", "delete", name)
        watcher.wait(PATIENCE)
    for file in "replay", "save":
        (folder / file).unlink()


def lobby(server, random, _):
    play(server, LOBBY, random)


def admin(server, random, _):
    """Changes the lobby, and scrapes the metrics."""
    entities = server.call("entity", "spawn", LOBBY, "Ball", "--count", 20, "--area", "1,1:9,9")["ids"]
    server.call("marker", "select", LOBBY, "--player", 900 + random.randrange(5), "--entity", entities[0])
    server.call("entity", "despawn", LOBBY, *entities)
    assert fetch(f"http://{server.addresses['metrics']}/metrics")[0] == 200
    time.sleep(0.5)


def browser(server, random, _):
    """Makes a call to the web port, and then watches the lobby over a WebSocket that it cuts."""
    address = server.addresses["web"].removeprefix("http://")
    name = f"worlds/{LOBBY}"
    call = urllib.request.Request(
        f"http://{address}/tactus.v1.WorldService/GetWorld",
        json.dumps({"name": name}).encode(),
        {"Content-Type": "application/json"},
    )
    assert fetch(call)[0] == 200

    host, port = address.rsplit(":", 1)
    with socket.create_connection((host, int(port)), PATIENCE) as connection:
        connection.sendall(
            f"GET /tactus.v1.PlayService/Play HTTP/1.1\r\nHost: {address}\r\nUpgrade: websocket\r\n"
            f"Connection: Upgrade\r\nSec-WebSocket-Key: {'A' * 22}==\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Protocol: tactus.v1\r\n\r\n".encode()
        )
        assert connection.recv(4096).startswith(b"HTTP/1.1 101")
        hello = bytes([0x12, len(name) + 2, 0x0A, len(name)]) + name.encode()  # PlayRequest.hello.world
        connection.sendall(bytes([0x82, 0x80 | len(hello), 0, 0, 0, 0]) + hello)
        assert connection.recv(4096)[0] == 0x82
        time.sleep(random.uniform(0, 1))
