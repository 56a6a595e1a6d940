import json
import socket
import struct
import tarfile
import threading
from pathlib import Path

import pytest
from container import Image, leave_the_network
from support import Server, given, make_certificate, run

HIVE = "/opt/tactus/share/scenes/hive.yaml"


@pytest.fixture(scope="module")
def image():
    leave_the_network()
    with Image(given("IMAGE")) as unpacked:
        yield unpacked


def call(image, *arguments, **options):
    result = image.attempt("tactus", *arguments, "--json", **options)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def wait_until_healthy(image, container):
    check = image.config["Healthcheck"]["Test"][1:]
    container.until("it is healthy", lambda: image.attempt(*check).returncode == 0)


@pytest.fixture
def name_server():
    """Answers that every name is at 127.0.0.1."""

    def answer():
        while (request := listener.recvfrom(512))[0]:
            query, client = request
            question = query[12 : query.index(0, 12) + 5]
            wants_ipv4 = question[-4:-2] == b"\0\1"
            header = query[:2] + struct.pack(">5H", 0x8180, 1, wants_ipv4, 0, 0)
            record = struct.pack(">3HIH4B", 0xC00C, 1, 1, 60, 4, 127, 0, 0, 1)
            listener.sendto(header + question + record * wants_ipv4, client)

    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 53))
        (thread := threading.Thread(target=answer)).start()
        yield
        listener.sendto(b"", listener.getsockname())
        thread.join()


def test_a_world_outlives_its_container(image):
    options = {"env": {"TACTUS_INSECURE": "true"}, "data": image.new_volume()}
    with image.start(**options) as container:
        wait_until_healthy(image, container)
        process = Path(f"/proc/{container.first_process()}")
        assert "Uid:\t65532\t65532" in (process / "status").read_text()
        assert " / ro," in (process / "mountinfo").read_text()
        call(image, "world", "create", "hive", HIVE)
        first, _, last = call(image, "watch", "hive", "--count=3")
        assert first["tick"] < last["tick"]
        (before,) = call(image, "world", "pause", "hive")
        assert container.terminate() == 0
    assert image.attempt("tactus", "health").returncode == 1
    with image.start(**options) as container:
        wait_until_healthy(image, container)
        (after,) = call(image, "world", "get", "hive")
        assert (after["tick"], after["hash"], after["epoch"]) == (
            before["tick"],
            before["hash"],
            before["epoch"],
        )


def test_it_does_not_serve_without_access_control(image):
    with image.start(data=image.new_volume()) as container:
        assert container.wait() != 0
        assert "--insecure" in container.output()


@pytest.mark.usefixtures("name_server")
def test_grpc_and_libpq_resolve_names(image):
    mounts = {"/etc/resolv.conf": image.new_folder({"file": "nameserver 127.0.0.1\n"}) / "file"}
    with image.start("serve", "--insecure", data=image.new_volume()) as container:
        wait_until_healthy(image, container)
        assert call(image, "world", "list", "--server=game.test:7420", mounts=mounts) == [[]]
    store = "--store=postgres://tactus@database.test/games"
    assert "(127.0.0.1)" in image.attempt("tactus", "serve", "--insecure", store, mounts=mounts).stderr


def test_grpc_trusts_the_authorities_in_the_image(image, tmp_path):
    bundle = "/etc/ssl/certs/ca-certificates.crt"
    assert (image.root / bundle[1:]).read_text().count("BEGIN CERTIFICATE") > 100
    make_certificate(tmp_path, "DNS:localhost")
    tls = image.new_folder({name: (tmp_path / name).read_text() for name in ("key", "cert")})
    flags = "--insecure", "--tls-cert=/tls/cert", "--tls-key=/tls/key"
    with image.start("serve", *flags, data=image.new_volume(), mounts={"/tls": tls}) as container:
        wait_until_healthy(image, container)
        arguments = "world", "list", "--tls", "--server=localhost:7420"
        assert image.attempt("tactus", *arguments).returncode == 1
        assert call(image, *arguments, mounts={bundle: tls / "cert"}) == [[]]


def test_it_has_one_program_and_its_user_owns_only_the_data(image):
    paths = [path for path in image.root.rglob("*") if not path.is_symlink()]
    assert [path.name for path in paths if path.parent.name in ("bin", "sbin")] == ["tactus"]
    assert [path.name for path in paths if path.stat().st_uid != 0 or path.stat().st_mode & 0o6022] == [
        "data"
    ]


@pytest.mark.parametrize("form", ["docker-archive", "oci-archive"])
def test_skopeo_copies_it_in_either_form(form, tmp_path):
    source = f"{form}:{given('IMAGE')}:localhost/tactus:latest"
    run("skopeo", "--insecure-policy", "--tmpdir", tmp_path, "copy", source, f"dir:{tmp_path / 'copy'}")
    assert len(json.loads((tmp_path / "copy/manifest.json").read_text())["layers"]) == 3


def test_the_containerfile_has_the_same_settings(image):
    stage = Path("deploy/Containerfile").read_text().split("FROM scratch\n")[1]
    said = dict(line.split(" ", 1) for line in stage.splitlines())
    times, check = said["HEALTHCHECK"].split(" CMD ")
    seconds = {
        flag[2:].title(): int(value[:-1]) for flag, value in (item.split("=") for item in times.split())
    }
    assert image.config == {
        "User": said["USER"],
        "Env": said["ENV"].split(),
        "WorkingDir": said["WORKDIR"],
        "Volumes": {said["VOLUME"]: {}},
        "ExposedPorts": {port: {} for port in said["EXPOSE"].split()},
        "Healthcheck": {"Test": ["CMD", *json.loads(check)]} | {key: n * 10**9 for key, n in seconds.items()},
        "Entrypoint": json.loads(said["ENTRYPOINT"]),
        "Cmd": json.loads(said["CMD"]),
    }


def test_the_containerfile_copies_the_same_files():
    def entries(tar):
        return {(entry.name, entry.mode, entry.uid, entry.size, entry.linkname) for entry in tar}

    layered = set()
    with tarfile.open(given("IMAGE")) as layout:
        for layer in json.load(layout.extractfile("manifest.json"))[0]["Layers"]:
            with tarfile.open(fileobj=layout.extractfile(layer)) as tar:
                layered |= entries(tar)
    with tarfile.open(given("ROOT")) as tar:
        assert entries(tar) == layered


def test_the_archive_serves_where_there_is_no_checkout_or_toolchain(tmp_path):
    run("tar", "-xzf", given("ARCHIVE"), "-C", tmp_path)
    system = [word for path in ("/usr/lib", "/lib", "/lib64") for word in ("--ro-bind", path, path)]
    jail = (
        "bwrap",
        *system,
        "--proc",
        "/proc",
        "--dev",
        "/dev",
        "--bind",
        tmp_path,
        "/srv",
        "--die-with-parent",
    )
    with Server(*jail, "/srv/tactus/bin/tactus", data="/srv/data") as server:
        server.call("world", "create", "hive", "/srv/tactus/share/scenes/hive.yaml", "--paused")
        assert server.call("world", "step", "hive", 10)["tick"] == 10
