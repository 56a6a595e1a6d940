import urllib.request
from pathlib import Path

import compose
import pytest
import yaml
from support import Server, fetch, given, run


@pytest.fixture(scope="module")
def services():
    return compose.project()["services"]


def mounted(service):
    """The files of the checkout that a service sees, by their paths in it."""
    return {item["target"]: Path(item["source"]) for item in service["volumes"] if item["type"] == "bind"}


@pytest.mark.parametrize(
    ("given", "missing"), [("PUBLIC_KEYS", "GRAFANA_PASSWORD"), ("GRAFANA_PASSWORD", "PUBLIC_KEYS")]
)
def test_there_is_no_default_password_or_key(given, missing):
    result = compose.config(**{given: "/given"})
    assert result.returncode != 0
    assert missing in result.stderr


def test_only_this_machine_reaches_the_ports(services):
    assert {port["host_ip"] for service in services.values() for port in service["ports"]} == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("variables", "published", "advertised"),
    [
        ({}, ("127.0.0.1", "7420"), ":7420"),
        ({"UDP_BIND": "0.0.0.0", "UDP_PORT": "9000"}, ("0.0.0.0", "9000"), ":9000"),
        ({"UDP_HOST": "udp.example.com"}, ("127.0.0.1", "7420"), "udp.example.com:7420"),
    ],
)
def test_clients_are_told_the_udp_port_that_is_published(variables, published, advertised):
    server = compose.project(**variables)["services"]["tactus"]
    (udp,) = [port for port in server["ports"] if port["protocol"] == "udp"]
    assert (udp["host_ip"], udp["published"], udp["target"]) == (*published, 7420)
    assert server["environment"]["TACTUS_UDP_ADVERTISE"] == advertised
    assert {port["host_ip"] for port in server["ports"] if port is not udp} == {"127.0.0.1"}


def test_no_service_keeps_a_capability(services):
    assert [service["cap_drop"] for service in services.values()] == [["ALL"]] * 3


def test_the_server_has_its_platform_and_the_memory_for_its_entities(services):
    server = services["tactus"]
    assert server["platform"] == "linux/amd64"
    assert int(server["mem_limit"]) == int(server["memswap_limit"]) == 4 * 2**30
    assert server["environment"]["TACTUS_MAX_ENTITIES"] == "1000000"


def test_a_browser_gets_in_through_a_tls_proxy_and_another_site_does_not(services, tmp_path):
    keys = tmp_path / "keys.json"
    run(given("TACTUS"), "token", "keygen", keys)
    token = run(given("TACTUS"), "token", "create", "--token-keys", keys, "--role=admin").strip()
    env = services["tactus"]["environment"] | {"TACTUS_TOKEN_KEYS": keys}
    command = "env", *(f"{name}={value}" for name, value in env.items()), given("TACTUS")
    with Server(*command, data=tmp_path / "data") as server:

        def status(origin, token):
            headers = {
                "Host": "play.example.com",
                "Origin": origin,
                "X-Forwarded-Proto": "https",
                "Authorization": f"Bearer {token}",
                "Content-Type": "application/json",
            }
            url = f"{server.addresses['web'].rstrip('/')}/tactus.v1.WorldService/ListWorlds"
            return fetch(urllib.request.Request(url, b"{}", headers))[0]

        assert status("https://play.example.com", token) == 200
        assert status("https://play.example.com", "wrong") == 401
        assert status("https://other.example.com", token) == 403


def test_prometheus_finds_its_rules(services):
    files = mounted(services["prometheus"])
    (rules,) = yaml.safe_load(files["/etc/prometheus/prometheus.yml"].read_text())["rule_files"]
    assert files[f"/etc/prometheus/{rules}"].is_file()


def test_grafana_finds_prometheus_and_the_dashboard(services):
    files = mounted(services["grafana"])
    source = yaml.safe_load(files["/etc/grafana/provisioning/datasources/tactus.yaml"].read_text())
    assert (
        source["datasources"][0]["url"] == f"http://prometheus:{services['prometheus']['ports'][0]['target']}"
    )
    provider = yaml.safe_load(files["/etc/grafana/provisioning/dashboards/tactus.yaml"].read_text())
    home = services["grafana"]["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]
    assert str(Path(home).parent) == provider["providers"][0]["options"]["path"]
    assert files[home].is_file()
