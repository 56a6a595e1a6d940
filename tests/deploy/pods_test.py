"""The image runs with what the chart, the Agones fleet and the compose file give it."""

import http.server
import json
import re
import shutil
import ssl
import threading
from pathlib import Path

import compose
import pytest
import yaml
from container import Image, leave_the_network
from helm import MODES, pod_of
from node import Node, probe
from support import SCENES, Process, attempt, eventually, fetch, given, make_certificate, run, tool

HIVE = SCENES / "hive.yaml"
PARK = "/opt/tactus/share/scenes/playground.yaml"
QUICK = {"shutdown": {"drainSeconds": 0}}
HOSTS = {f"tactus-{index}.tactus-servers.games.svc": f"127.0.1.{index + 1}" for index in range(2)}
# This spelling of 127.0.0.1 counts as another machine, so the link is verified.
DATABASE = "postgres://tactus@127.1/postgres"


class Keys:
    """What an operator makes before deploying."""

    def __init__(self, folder):
        self.cert, self.key, self.token = folder / "cert", folder / "key", folder / "token"
        make_certificate(folder, "DNS:localhost,DNS:*.tactus-servers.games.svc,IP:127.0.0.1")
        private = folder / "keys.json"
        run(given("TACTUS"), "token", "keygen", private)
        self.public = run(given("TACTUS"), "token", "public", private)
        self.token.write_text(
            run(given("TACTUS"), "token", "create", "--token-keys", private, "--role=admin")
        )

    def secrets(self):
        return {
            "tactus-tls": {"tls.crt": self.cert.read_text(), "tls.key": self.key.read_text()},
            "tactus-ca": {"ca.crt": self.cert.read_text()},
            "tactus-tokens": {"keys.json": self.public},
            "tactus-postgres": {"url": DATABASE},
            "tactus-postgres-ca": {"ca.crt": self.cert.read_text()},
        }


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    return Keys(tmp_path_factory.mktemp("keys"))


@pytest.fixture(scope="module")
def node(keys):
    leave_the_network()
    with Image(given("IMAGE")) as image:
        yield Node(image, keys.secrets())


@pytest.fixture
def postgres(node, keys):
    folder = node.image.new_folder()
    shutil.chown(folder, "nobody")
    options = {"user": "nobody", "cwd": folder, "env": {}}
    run(
        tool("initdb", beside="POSTGRES"),
        "-D",
        "data",
        "--username=tactus",
        "--auth=trust",
        "--no-sync",
        **options,
    )
    for source, name in (keys.cert, "server.crt"), (keys.key, "server.key"):
        shutil.copy(source, copy := folder / "data" / name)
        shutil.chown(copy, "nobody")
        copy.chmod(0o600)
    flags = "-D", "data", "-k", folder, "--fsync=off", "--ssl=on", "--listen_addresses=127.0.0.1"
    with Process(given("POSTGRES"), *flags, **options) as process:
        process.until("it is ready", lambda: "ready to accept connections" in process.output())
        yield
        process.terminate()


def tactus(*arguments, server="localhost:7420"):
    return attempt(given("TACTUS"), *arguments, "--json", "--server", server)


def answer(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def took_datagrams(address="127.0.0.1"):
    metrics = fetch(f"http://{address}:7422/metrics")[1]
    return float(re.search(r"^tactus_received_datagrams_total (.+)", metrics, re.MULTILINE)[1]) > 0


def play(*flags):
    answer(tactus("world", "create", "park", SCENES / "playground.yaml", *flags))
    answer(tactus("bots", "park", "--seconds=1", *flags))


@pytest.mark.parametrize(("mode", "by_datagram"), [("volume", True), ("node-port", True), ("proxy", False)])
def test_a_client_of_one_server_plays_by_datagram_unless_a_proxy_is_between(node, keys, mode, by_datagram):
    tls = [f"--tls-ca={keys.cert}"] if "secret" in MODES[mode]["tls"] else []
    pod = pod_of(MODES[mode] | QUICK)
    with node.run(pod, "tactus-0") as container:
        container.until("it is ready", lambda: probe(pod, "readiness"))
        play(*tls, f"--token-file={keys.token}")
        assert took_datagrams() == by_datagram
        assert container.terminate() == 0


@pytest.mark.parametrize("mode", ["volume", "proxy", "client-certificates", "insecure"])
def test_one_server_keeps_its_world_and_admits_only_whom_it_should(node, keys, mode):
    tls = [f"--tls-ca={keys.cert}"] if "secret" in MODES[mode].get("tls", {}) else []
    proof = {
        "client-certificates": [f"--tls-client-cert={keys.cert}", f"--tls-client-key={keys.key}"],
        "insecure": [],
    }.get(mode, [f"--token-file={keys.token}"])
    pod, volume = pod_of(MODES[mode] | QUICK), node.image.new_volume()
    with node.run(pod, "tactus-0", volume=volume) as container:
        container.until("it is ready", lambda: probe(pod, "readiness"))
        created = answer(tactus("world", "create", "hive", HIVE, "--paused", *tls, *proof))
        assert (tactus("world", "list", *tls).returncode == 0) == (mode == "insecure")
        page = fetch(
            f"{'https' if tls else 'http'}://localhost:7421/", ssl.create_default_context(cafile=keys.cert)
        )
        assert (page[0] == 200) == (mode in ("volume", "proxy"))
        assert container.terminate() == 0
    with node.run(pod, "tactus-0", volume=volume) as container:
        container.until("it is ready", lambda: probe(pod, "readiness"))
        assert answer(tactus("world", "get", "hive", *tls, *proof))["hash"] == created["hash"]


@pytest.mark.usefixtures("postgres")
def test_a_server_sends_clients_to_another_and_takes_its_world_when_it_stops(node, keys):
    pod = pod_of(MODES["postgres"] | {"shutdown": {"drainSeconds": 2}})
    (first_host, first_address), (second_host, second_address) = HOSTS.items()
    lines = "".join(f"{address} {host}\n" for host, address in HOSTS.items())
    files = node.image.new_folder(
        {"hosts": lines, "cert": keys.cert.read_text(), "token": keys.token.read_text()}
    )

    def client(host, *arguments):
        flags = "--json", f"--server={host}:7420", "--tls-ca=/client/cert", "--token-file=/client/token"
        return node.image.attempt(
            "tactus", *arguments, *flags, mounts={"/client": files, "/etc/hosts": files / "hosts"}
        )

    with (
        node.run(pod, "tactus-0", first_address) as first,
        node.run(pod, "tactus-1", second_address) as second,
    ):
        first.until("it is ready", lambda: probe(pod, "readiness", first_address))
        second.until("it is ready", lambda: probe(pod, "readiness", second_address))
        answer(
            client(first_host, "world", "create", "hive", "/opt/tactus/share/scenes/hive.yaml", "--paused")
        )
        before = answer(client(second_host, "world", "step", "hive", 100))
        answer(client(first_host, "world", "create", "park", PARK))
        answer(client(second_host, "bots", "park", "--seconds=1"))
        assert (took_datagrams(first_address), took_datagrams(second_address)) == (True, False)
        assert probe(pod, "liveness", first_address)
        first.signal_stop()
        eventually("it is not ready", lambda: not probe(pod, "readiness", first_address))
        assert first.wait() == 0
        second.until("it has the world", lambda: client(second_host, "world", "get", "hive").returncode == 0)
        after = answer(client(second_host, "world", "get", "hive"))
        assert (after["tick"], after["hash"], after["epoch"]) == (100, before["hash"], before["epoch"])


@pytest.mark.usefixtures("postgres")
def test_the_fleet_declares_what_the_server_asks_of_agones(node, keys):
    spec = yaml.safe_load(Path("deploy/agones/fleet.yaml").read_text())["spec"]["template"]["spec"]
    ports = [{"name": port["name"], "port": port["containerPort"]} for port in spec["ports"]]
    calls = {}

    class Sidecar(http.server.BaseHTTPRequestHandler):
        def reply(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            calls.setdefault(self.path, {}).update(json.loads(sent or "{}"))
            body = json.dumps({"status": {"address": "127.0.0.1", "ports": ports}}).encode()
            self.send_response(200)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_PATCH = reply  # noqa: N815

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Sidecar) as sidecar:
        threading.Thread(target=sidecar.serve_forever, daemon=True).start()
        env = {"AGONES_SDK_HTTP_PORT": str(sidecar.server_port)}
        with node.run(spec["template"]["spec"], "server", env=env) as container:
            container.until("it is ready", lambda: "/ready" in calls)
            assert probe(spec["template"]["spec"], "readiness")
            answer(
                tactus("world", "create", "hive", HIVE, f"--tls-ca={keys.cert}", f"--token-file={keys.token}")
            )
            container.until("it is allocated", lambda: "/allocate" in calls)
            play(f"--tls-ca={keys.cert}", f"--token-file={keys.token}")
            assert took_datagrams()
            assert container.terminate() == 0
        sidecar.shutdown()
    ((key, counter),) = spec["counters"].items()
    assert int(calls[f"/v1beta1/counters/{key}"]["capacity"]) == counter["capacity"]


def test_the_compose_service_needs_a_token_and_can_be_scraped(node, keys):
    project = compose.project(node.image.new_folder({"public.json": keys.public}) / "public.json")
    service = project["services"]["tactus"]
    mounts = {item["target"]: Path(project["secrets"][item["source"]]["file"]) for item in service["secrets"]}
    assert service["image"] == node.image.name
    (job,) = yaml.safe_load(Path("deploy/compose/prometheus.yaml").read_text())["scrape_configs"]
    target = job["static_configs"][0]["targets"][0].replace("tactus:", "127.0.0.1:")
    with node.image.start(
        env=service["environment"], data=node.image.new_volume(), mounts=mounts
    ) as container:
        container.until("it is ready", lambda: "tactus_ready 1" in fetch(f"http://{target}/metrics")[1])
        assert "UNAUTHENTICATED" in tactus("world", "list").stderr
        assert answer(tactus("world", "list", f"--token-file={keys.token}")) == []
        play(f"--token-file={keys.token}")
        assert took_datagrams()
