"""The C library's WebSocket, against the real server and against servers that misbehave."""

import base64
import contextlib
import hashlib
import json
import os
import re
import socket
import ssl
import subprocess
import threading
import time
from urllib.parse import urlsplit

import pytest
from support import PATIENCE, SCENES, Server, eventually, free_port, given, run, tool

PLAY = "/tactus.v1.PlayService/Play"
TACTUS = given("TACTUS")
IS_WINDOWS = os.environ["PROBE"].endswith(".exe")
COMMAND = ["wine", given("PROBE")] if IS_WINDOWS else [given("PROBE")]
INVALID_ARGUMENT, DEADLINE_EXCEEDED, PERMISSION_DENIED, RESOURCE_EXHAUSTED = 3, 4, 7, 8
FAILED_PRECONDITION, UNAVAILABLE, UNAUTHENTICATED = 9, 14, 16


@pytest.fixture(scope="module", autouse=True)
def wine(tmp_path_factory):
    if not IS_WINDOWS:
        yield
        return
    prefix = tmp_path_factory.mktemp("wine")
    os.environ.update(WINEPREFIX=str(prefix), WINEDEBUG="-all", WINEDLLOVERRIDES="mscoree=;mshtml=")
    subprocess.run(["wineserver", "--persistent"], check=True)
    yield
    subprocess.run(["wineserver", "--kill"], check=True)  # That of this prefix alone.


@contextlib.contextmanager
def probe(port, *, host="127.0.0.1", tls=False, path=PLAY, token="", authorities="", env=None):
    """Gives a function that sends the probe a command, and returns its answer."""
    argv = [*COMMAND, "wss" if tls else "ws", host, port, path, token, authorities]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen([*map(str, argv)], text=True, env=os.environ | (env or {}), **pipes)

    watchdog = threading.Timer(PATIENCE, process.kill)
    watchdog.start()

    def ask(command):
        print(command, file=process.stdin, flush=True)
        return process.stdout.readline().strip()

    try:
        yield ask
        process.stdin.close()
        assert process.wait(PATIENCE) == 0
    finally:
        watchdog.cancel()
        process.kill()


def ending(port, **options):
    with probe(port, **options) as ask:
        return ask("next")


def field(number, content):
    return bytes([number << 3 | 2, len(content)]) + content


def hello(world, player):
    """The command that sends a PlayRequest with a Hello, which has a resume token."""
    content = field(1, b"worlds/" + world.encode()) + bytes([2 << 3, player]) + field(12, b"r" * 16)
    return f"send {field(2, content).hex()} 1"


def port_of(server):
    return urlsplit(server.addresses["web"]).port


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    with Server(TACTUS, data=tmp_path_factory.mktemp("plain")) as server:
        server.call("world", "create", "park", SCENES / "playground.yaml")
        yield server


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """Two authorities, and certificates from the first: NAME.pem, with NAME.key."""
    folder = tmp_path_factory.mktemp("keys")

    def make(name, *flags):
        request = f"req -x509 -newkey rsa:2048 -noenc -keyout {name}.key -out {name}.pem -subj /CN={name}"
        run(tool("openssl"), *request.split(), *flags, cwd=folder)

    make("authority")
    make("stranger")
    issued = ["-CA=authority.pem", "-CAkey=authority.key", "-addext=basicConstraints=CA:FALSE", "-addext"]
    make("here", *issued, "subjectAltName=DNS:localhost,IP:127.0.0.1")
    make("elsewhere", *issued, "subjectAltName=DNS:game.example,IP:127.0.0.2")
    make(
        "expired",
        "-not_before=20200101000000Z",
        "-not_after=20200102000000Z",
        *issued,
        "subjectAltName=IP:127.0.0.1",
    )
    (folder / "both.pem").write_text(
        (folder / "stranger.pem").read_text() + (folder / "authority.pem").read_text()
    )
    run(TACTUS, "token", "keygen", folder / "tokens.json")
    return folder


def serve_tls(keys, name, data):
    flags = [
        f"--tls-cert={keys}/{name}.pem",
        f"--tls-key={keys}/{name}.key",
        f"--token-keys={keys}/tokens.json",
    ]
    return Server(TACTUS, data=data, flags=flags)


def token_for(keys, role, *flags):
    return run(
        TACTUS, "token", "create", "--token-keys", keys / "tokens.json", "--role", role, *flags
    ).strip()


@pytest.fixture(scope="module")
def secure(keys, tmp_path_factory):
    (keys / "admin").write_text(token_for(keys, "admin"))
    with serve_tls(keys, "here", tmp_path_factory.mktemp("secure")) as server:
        access = ["--tls-ca", keys / "authority.pem", "--token-file", keys / "admin"]
        server.call("world", "create", "park", SCENES / "playground.yaml", *access)
        yield server


def test_leaving_gives_the_seat_up_and_breaking_off_does_not(plain):
    def seats():
        """Whether each player has a stream."""
        players = plain.call("world", "get", "park")["players"]
        return {int(seat["player"]): seat["mode"] != "unspecified" for seat in players}

    with probe(port_of(plain), host="localhost") as stays, probe(port_of(plain)) as leaves:
        for player, ask in ((1, stays), (2, leaves)):
            ask(hello("park", player))
            assert ask("next").startswith("binary ")
        eventually("both are seated", lambda: seats() == {1: True, 2: True})
        assert leaves("leave 60000") == "0"
    eventually("one is held, and one has left", lambda: seats() == {1: False})


def test_the_servers_last_message_comes_before_the_end(plain):
    with probe(port_of(plain)) as ask:
        ask(hello("none", 1))
        assert json.loads(ask("next").removeprefix("text "))["code"] == 5
        assert ask("next") == f"end {UNAVAILABLE} the server closed the connection"
        assert ask("send 00 1") == "0"


def test_a_refused_upgrade_gives_the_servers_words(plain):
    assert re.match(
        r"end 5 cannot connect to .* HTTP 404: .*not_found", ending(port_of(plain), path="/nowhere")
    )


def test_with_nobody_listening_it_can_be_tried_again():
    assert re.match(f"end {UNAVAILABLE} cannot connect to 127.0.0.1:.*refused", ending(free_port()))


@pytest.mark.parametrize("options", [{"token": "a\r\nHost: b"}, {"path": "/a b"}, {"host": ""}])
def test_text_that_could_change_the_request_is_refused(options):
    assert ending(free_port(), **options).startswith(f"end {INVALID_ARGUMENT} ")


@pytest.mark.parametrize(
    ("host", "player", "authorities"), [("localhost", 1, "authority"), ("127.0.0.1", 2, "both")]
)
def test_it_plays_over_tls_with_a_token(secure, keys, host, player, authorities):
    token = token_for(keys, "player", "--world", "park", "--player", player)
    with probe(
        port_of(secure), host=host, tls=True, token=token, authorities=keys / f"{authorities}.pem"
    ) as ask:
        ask(hello("park", player))
        for _ in range(3):
            assert ask("next").startswith("binary ")
        assert ask("leave 60000") == "0"


def test_with_no_token_the_server_says_so(secure, keys):
    with probe(port_of(secure), tls=True, authorities=keys / "authority.pem") as ask:
        ask(hello("park", 3))
        assert json.loads(ask("next").removeprefix("text "))["code"] == UNAUTHENTICATED


@pytest.mark.skipif(IS_WINDOWS, reason="the variable is OpenSSL's")
def test_the_systems_authorities_count_unless_others_are_given(secure, keys):
    options = {"tls": True, "env": {"SSL_CERT_FILE": str(keys / "authority.pem")}}
    with probe(port_of(secure), **options) as ask:
        ask(hello("park", 3))
        assert ask("next").startswith("text ")
    assert "certificate is refused" in ending(port_of(secure), authorities=keys / "stranger.pem", **options)


@pytest.mark.parametrize("authorities", ["", "stranger.pem"])
def test_a_certificate_from_an_unknown_authority_is_refused(secure, keys, authorities):
    answer = ending(port_of(secure), tls=True, authorities=authorities and keys / authorities)
    assert re.match(f"end {FAILED_PRECONDITION} .*certificate is refused.*issuer", answer)


@pytest.mark.parametrize(
    ("name", "host", "cause"),
    [
        ("elsewhere", "localhost", "hostname mismatch"),
        ("elsewhere", "127.0.0.1", "IP address mismatch"),
        ("expired", "127.0.0.1", "expired"),
    ],
)
def test_a_certificate_for_another_host_or_time_is_refused_before_the_token_goes(keys, name, host, cause):
    with (
        Impostor(keys / name) as server,
        probe(server.port, host=host, tls=True, token="secret", authorities=keys / "authority.pem") as ask,
    ):
        received = b""
        with contextlib.suppress(OSError):
            received = server.accept().recv(1000)
        assert re.match(f"end {FAILED_PRECONDITION} .*certificate is refused.*{cause}", ask("next"))
        assert received == b""


def test_authorities_that_are_not_certificates_are_refused(secure, keys):
    answer = ending(port_of(secure), tls=True, authorities=keys / "tokens.json")
    assert re.match(f"end {INVALID_ARGUMENT} .*not certificates", answer)


class Impostor:
    """A server for one connection, which says what the test chooses. `identity` names its certificate."""

    def __init__(self, identity=None):
        self._identity = identity
        self._stack = contextlib.ExitStack()
        self._listener = self._stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        self._listener.settimeout(PATIENCE)
        self.port = self._listener.getsockname()[1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stack.close()

    def accept(self):
        peer = self._listener.accept()[0]
        peer.settimeout(PATIENCE)
        if self._identity:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(f"{self._identity}.pem", f"{self._identity}.key")
            peer = context.wrap_socket(peer, server_side=True)
        return self._stack.enter_context(peer)

    def answer(self, status, protocol="tactus.v1"):
        """Answers the upgrade, and returns the connection."""
        peer = self.accept()
        request = b""
        while not request.endswith(b"\r\n\r\n"):
            request += peer.recv(1)
        key = re.search(rb"Sec-WebSocket-Key: (\S+)", request)[1] + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        proof = base64.b64encode(hashlib.sha1(key).digest()).decode()
        upgrade = f"Upgrade: websocket\r\nConnection: upgrade\r\nSec-WebSocket-Accept: {proof}"
        headers = f"{upgrade}\r\nSec-WebSocket-Protocol: {protocol}" if status == 101 else "Content-Length: 0"
        peer.sendall(f"HTTP/1.1 {status} Status\r\n{headers}\r\n\r\n".encode())
        return peer


def frame_header(size):
    return bytes([0x82, size]) if size < 126 else b"\x82\x7f" + size.to_bytes(8)


@pytest.mark.parametrize(
    ("status", "code"),
    [
        (200, FAILED_PRECONDITION),
        (401, UNAUTHENTICATED),
        (403, PERMISSION_DENIED),
        (429, UNAVAILABLE),
        (502, UNAVAILABLE),
    ],
)
def test_a_refusal_says_whether_to_try_again(status, code):
    with Impostor() as server, probe(server.port) as ask:
        server.answer(status)
        assert re.match(f"end {code} .*HTTP {status}$", ask("next"))


def test_another_subprotocol_is_refused():
    with Impostor() as server, probe(server.port) as ask:
        server.answer(101, "chat")
        assert re.match(f"end {FAILED_PRECONDITION} .*does not speak tactus.v1", ask("next"))


def test_an_answer_that_is_not_tls_ends_it(keys):
    with Impostor() as server, probe(server.port, tls=True, authorities=keys / "authority.pem") as ask:
        peer = server.accept()
        peer.recv(65536)
        peer.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        peer.shutdown(socket.SHUT_WR)
        assert re.match("end .*TLS handshake", ask("next"))


@pytest.mark.parametrize("tls", [False, True])
def test_large_messages_go_whole_both_ways_up_to_the_limit(keys, tls):
    message = os.urandom(300_000)
    with (
        Impostor(tls and keys / "here") as server,
        probe(server.port, tls=tls, authorities=keys / "authority.pem") as ask,
    ):
        peer = server.answer(101)
        peer.sendall(frame_header(len(message)) + message)
        assert ask("next") == f"binary {message.hex()}"
        ask("send 010203 40000")
        sent = peer.makefile("rb").read(14 + 120_000)
        assert sent[:10] == b"\x82\xff" + (120_000).to_bytes(8)
        assert bytes(byte ^ sent[10 + at % 4] for at, byte in enumerate(sent[14:])) == b"\1\2\3" * 40_000
        peer.sendall(frame_header((64 << 20) + 1))
        assert ask("next").startswith(f"end {RESOURCE_EXHAUSTED} ")


def test_it_reads_only_so_far_ahead_and_loses_nothing():
    with Impostor() as server, probe(server.port) as ask:
        server.answer(101).sendall((frame_header(1) + b"x") * 1000)
        counts = []
        while sum(counts) < 1000:
            time.sleep(0.05)
            counts.append(int(ask("take")))
        assert (sum(counts), max(counts) <= 256) == (1000, True)


def test_a_server_that_reads_nothing_holds_up_neither_leaving_nor_the_end():
    with Impostor() as server, probe(server.port) as ask:
        server.answer(101).sendall(frame_header(1) + b"x")
        assert ask("next") == "binary 78"
        assert ask("send 00 1") == "1"
        assert ask(f"send {'00' * 1000} 40000") == "0"
        assert ask("leave 50").startswith(f"{DEADLINE_EXCEEDED} ")


def test_writing_to_a_broken_connection_raises_no_signal():
    with Impostor() as server, probe(server.port) as ask:
        # With its queue full it does not read, so only its writes meet the break.
        peer = server.answer(101)
        peer.sendall((frame_header(1) + b"x") * 300)
        peer.close()
        for _ in range(20):
            ask("send 00 1")
            time.sleep(0.005)
        while (answer := ask("next")) == "binary 78":
            pass
        assert answer.startswith(f"end {UNAVAILABLE} ")


def test_it_knows_the_address_that_a_name_led_to(plain):
    with probe(port_of(plain), host="localhost") as ask:
        ask(hello("none", 1))
        ask("next")
        assert ask("peer") == "127.0.0.1"


def test_the_systems_cipher_gives_the_example_packet_and_refuses_any_change(plain):
    """The packet is that of docs/datagrams.md, without its ticket and its number."""
    key_and_nonce = f"{b'0123456789abcdef'.hex()} {(1).to_bytes(12, 'little').hex()}"
    payload = "24ac020205090705041a02082a"
    sealed = "fc48759862a1307a51f1ed224ebbc30b48a3ff383f8acb1dc1ee19acc6"
    with probe(port_of(plain)) as ask:
        assert ask(f"seal {key_and_nonce} {payload}") == sealed
        assert ask(f"open {key_and_nonce} {sealed}") == payload
        for at in range(len(sealed) // 2):
            changed = bytearray.fromhex(sealed)
            changed[at] ^= 1
            assert ask(f"open {key_and_nonce} {changed.hex()}") == "refused"
        assert ask(f"seal 00 {'00' * 12} {payload}") == "no cipher"


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_udp_socket_reaches_an_address_or_a_name(plain, host):
    family, kind, _, _, address = socket.getaddrinfo(host, 0, type=socket.SOCK_DGRAM)[0]
    with socket.socket(family, kind) as server, probe(port_of(plain)) as ask:
        server.bind(address)
        server.settimeout(PATIENCE)
        port = server.getsockname()[1]

        def reverse():
            packet, sender = server.recvfrom(1500)
            server.sendto(packet[::-1], sender)

        threading.Thread(target=reverse).start()
        assert ask(f"udp {host} {port} 010203") == "030201"
        # These are destroyed while they read, or while their name is being looked up.
        for _ in range(20):
            assert ask(f"drop {host} {port}") == ""
