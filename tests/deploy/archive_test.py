import json
import os
import re
import tarfile
from pathlib import Path

import pytest
from support import Server, given, run, tool

GLIBC = re.compile(r"(ld-linux-x86-64|lib(c|dl|m|pthread|resolv|rt))\.so\.\d")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The archive, unpacked and then moved."""
    place = tmp_path_factory.mktemp("archive")
    run("tar", "-xzf", given("ARCHIVE"), "-C", place)
    return (place / "tactus").rename(place / "some where")


def test_it_loads_only_its_own_libraries_and_glibc(folder):
    loaded = re.findall(r"=> (.*) \(", run(folder / "bin/tactus", env={"LD_TRACE_LOADED_OBJECTS": "1"}))
    paths = {Path(path).resolve() for path in loaded if not GLIBC.fullmatch(Path(path).name)}
    assert paths == set((folder / "lib").resolve().iterdir())


def test_no_file_names_a_folder_of_the_build_machine(folder):
    cache = bytes(tool("python").parents[2])
    assert cache in given("TACTUS").read_bytes()
    assert [path for path in folder.rglob("*") if path.is_file() and cache in path.read_bytes()] == []


def test_it_records_no_time_user_or_order_of_the_build():
    assert given("ARCHIVE").read_bytes()[4:8] == bytes(4)  # The time in gzip's header.
    with tarfile.open(given("ARCHIVE")) as tar:
        assert {(entry.mtime, entry.uid, entry.gid, entry.uname) for entry in tar} == {(0, 0, 0, "")}
        assert tar.getnames() == sorted(tar.getnames())


def test_each_package_comes_with_its_licence(folder):
    packages = {path.name: os.listdir(path) for path in (folder / "share/licenses").iterdir()}
    assert {
        "libgrpc",
        "libpq",
        "libstdcxx",
        "openssl",
        "preact",
        "rapidjson",
        "xxhash",
        "yaml",
    } <= packages.keys()
    assert [name for name, files in packages.items() if files == ["PACKAGE"]] == ["libsqlite"]


def test_through_a_link_it_serves_the_same_world_as_the_build(folder, tmp_path):
    (tmp_path / "link").symlink_to(folder / "bin/tactus")
    scene = folder / "share/scenes/hive.yaml"
    expected = json.loads(run(given("TACTUS"), "run", scene, "--ticks=100", "--json"))
    with Server(tmp_path / "link", data=tmp_path / "data") as server:
        server.call("world", "create", "hive", scene, "--paused")
        assert server.call("world", "step", "hive", 100)["hash"] == expected["hash"]
        assert server.terminate() == 0
