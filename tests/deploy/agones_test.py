"""The fleet's files, under the rules of Agones's own controllers. No Agones runs here."""

from dataclasses import dataclass, field
from pathlib import Path

import pytest
import yaml

FLEET, AUTOSCALER, ALLOCATION = (
    yaml.safe_load(Path(f"deploy/agones/{name}.yaml").read_text())["spec"]
    for name in ("fleet", "autoscaler", "allocation")
)
CAPACITY = FLEET["template"]["spec"]["counters"]["worlds"]["capacity"]
RETIRING = FLEET["allocationOverflow"]["labels"]


@dataclass
class GameServer:
    worlds: int = 0
    image: str = "new"
    labels: dict = field(default_factory=lambda: {"agones.dev/fleet": AUTOSCALER["fleetName"]})

    def matches(self, selector):
        absent = selector.get("matchExpressions", [])
        assert all(item["operator"] == "DoesNotExist" for item in absent)
        room = selector.get("counters", {}).get("worlds", {}).get("minAvailable", 0)
        return (
            selector["matchLabels"].items() <= self.labels.items()
            and not any(item["key"] in self.labels for item in absent)
            and selector["gameServerState"] == ("Allocated" if self.worlds else "Ready")
            and CAPACITY - self.worlds >= room
        )


def buffer():
    assert AUTOSCALER["policy"]["type"] == "Buffer", "a Counter policy counts the room on retiring servers"
    return AUTOSCALER["policy"]["buffer"]


def settle(servers):
    """The fleet once the autoscaler, the rolling update and the overflow controller are done."""
    policy = buffer()
    old, new = ([item for item in servers if item.worlds and item.image == name] for name in ("old", "new"))
    wanted = len(old) + len(new) + policy["bufferSize"]
    replicas = min(max(wanted, policy["minReplicas"]), policy["maxReplicas"])
    # Allocated servers of an old image count towards the fleet's replicas.
    of_new_image = max(replicas - len(old), 0)
    for server in old + new[of_new_image:]:
        server.labels |= RETIRING
    return old + new + [GameServer() for _ in range(of_new_image - len(new))]


def allocate(servers):
    """The first selector that any server matches decides."""
    return next((item for wish in ALLOCATION["selectors"] for item in servers if item.matches(wish)), None)


@pytest.mark.parametrize("worlds", [1, CAPACITY // 2, CAPACITY])
@pytest.mark.parametrize("count", [1, 3, 15])
def test_a_new_image_gets_the_next_match_whatever_room_the_old_servers_have(count, worlds):
    assert allocate(settle([GameServer(worlds, "old") for _ in range(count)])).image == "new"


def test_a_fleet_with_no_place_for_a_new_server_still_takes_matches():
    servers = settle([GameServer(1, "old") for _ in range(buffer()["maxReplicas"])])
    assert allocate(servers).image == "old"
    servers[-1].worlds = 0
    assert allocate(settle(servers)).image == "new"


def test_a_scale_down_retires_no_server():
    servers = [GameServer(1) for _ in range(buffer()["maxReplicas"])]
    while busy := [server for server in servers if server.worlds]:
        busy[0].worlds = 0
        servers = settle(servers)
        assert not any(RETIRING.keys() & server.labels.keys() for server in servers)
    assert len(servers) == buffer()["minReplicas"]


def test_applying_the_fleet_leaves_its_size_to_the_autoscaler():
    assert "replicas" not in FLEET


def test_matches_fill_a_server_before_they_take_an_empty_one():
    servers = settle([GameServer(CAPACITY), GameServer(CAPACITY - 1)])
    assert allocate(servers) is servers[1]
    servers[1].worlds += 1
    assert allocate(servers).worlds == 0


def test_a_full_fleet_in_an_update_fits_a_default_postgresql():
    stopping, per_server, max_connections, for_superusers = 2, 4, 100, 3
    servers = buffer()["maxReplicas"] + FLEET["strategy"]["rollingUpdate"]["maxSurge"] + stopping
    assert servers * per_server <= max_connections - for_superusers


def test_datagrams_come_by_a_host_port_and_never_by_the_shared_service():
    ports = {port["name"]: port for port in FLEET["template"]["spec"]["ports"]}
    # With no --udp, the server takes datagrams at the number of its gRPC port.
    assert ports["udp"] == ports["grpc"] | {"name": "udp", "protocol": "UDP"}
    service = yaml.safe_load(Path("deploy/agones/service.yaml").read_text())["spec"]
    assert {port.get("protocol", "TCP") for port in service["ports"]} == {"TCP"}


def test_a_server_has_the_memory_for_its_entities():
    (container,) = FLEET["template"]["spec"]["template"]["spec"]["containers"]
    assert {"name": "TACTUS_MAX_ENTITIES", "value": "1000000"} in container["env"]
    assert [amounts["memory"] for amounts in container["resources"].values()] == ["2Gi", "4Gi"]
