"""A real Prometheus scrapes a real server, with the compose file's configuration."""

import json
import re
import urllib.parse
from pathlib import Path

import pytest
import yaml
from support import CHART, SCENES, Process, Server, eventually, fetch, free_port, given, tool

DASHBOARD = json.loads((CHART / "monitoring/dashboard.json").read_text())
GROUPS = yaml.safe_load((CHART / "monitoring/alerts.yaml").read_text())["groups"]
ALERTS = {rule["alert"]: rule for group in GROUPS for rule in group["rules"]}
PANELS = {f"{panel['id']} {panel['title']}": panel for panel in DASHBOARD["panels"] if panel["type"] != "row"}

SELECTOR = re.compile(r"\b(?:tactus_\w+|process_\w+|up\b)(?:\{[^}]*\})?")
# What is left of a query without its selectors, strings, ranges, label lists, functions and numbers.
SYNTAX = re.compile(
    r'"[^"]*"|\[\w+\]|\b(by|without|ignoring) \([^)]*\)|\b(sum|or)\b|\w+\(|[\d.]+|[-\s(),/>=]'
)
# These match nothing while all is well.
FAULTS = ('code=~"INTERNAL|UNKNOWN|DATA_LOSS"',)


class Prometheus:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        self.time = ""  # Of queries. Empty is now.

    def get(self, path, **parameters):
        status, body = fetch(f"{self.url}/api/v1/{path}?{urllib.parse.urlencode(parameters)}")
        assert status == 200, f"{parameters}: {body}"
        return json.loads(body)["data"]

    def query(self, expression):
        return self.get("query", query=expression, time=self.time)["result"]

    def check_names(self, expression):
        """Fails unless each metric that it names has series with the labels that it asks for."""
        assert SYNTAX.sub("", SELECTOR.sub("", expression)) == "", "it names something unknown"
        for selector in SELECTOR.findall(expression):
            for fault in FAULTS:
                selector = selector.replace(fault, 'code!=""')
            assert self.query(selector), f"{selector} matches nothing"


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prometheus")
    with Server(given("TACTUS"), data=folder / "worlds") as server:
        config = yaml.safe_load(Path("deploy/compose/prometheus.yaml").read_text())
        config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
        config["rule_files"] = [str(CHART / "monitoring" / file) for file in config["rule_files"]]
        config["scrape_configs"][0]["static_configs"][0]["targets"] = [server.addresses["metrics"]]
        (folder / "config.yaml").write_text(json.dumps(config))
        api = Prometheus(port := free_port())
        flags = "--config.file=config.yaml", f"--web.listen-address=127.0.0.1:{port}"
        with Process(tool("prometheus"), *flags, cwd=folder) as process:
            server.call("world", "create", "park", SCENES / "playground.yaml")
            with pytest.raises(AssertionError, match="NOT_FOUND"):
                server.call("world", "get", "missing")
            process.until("it is ready", lambda: fetch(f"{api.url}/-/ready")[0] == 200)
            process.until(
                "it has scraped twice", lambda: api.query('rate(tactus_rpcs_total{code!="OK"}[5m])')
            )
            server.call("bots", "park", "--seconds=0.5")
            process.until("the bot left", lambda: api.query("rate(tactus_play_disconnects_total[5m]) > 0"))
            # On a busy machine a scrape can time out, which hides every series until the next.
            (scrape,) = process.until("a scrape works", lambda: api.query("timestamp(up) and up == 1"))
            api.time = scrape["value"][1]
            yield api


def test_it_sees_the_bots_datagrams(prometheus):
    assert prometheus.query("tactus_received_datagrams_total > 0")


def test_it_sees_the_world(prometheus):
    assert [series["value"][1] for series in prometheus.query('tactus_worlds{state="running"}')] == ["1"]


@pytest.mark.parametrize("name", PANELS)
def test_a_panel_shows_series_with_the_labels_of_its_legend(prometheus, name):
    for target in PANELS[name]["targets"]:
        expression = re.sub(r"\$__(rate_interval|range)", "5m", target["expr"]).replace("$instance", ".*")
        prometheus.check_names(expression)
        series = prometheus.query(expression)
        assert series, f"{expression} shows nothing"
        assert set(re.findall(r"{{(\w+)}}", target["legendFormat"])) <= series[0]["metric"].keys()


def test_the_list_of_servers_is_filled(prometheus):
    (variable,) = [item for item in DASHBOARD["templating"]["list"] if item["type"] == "query"]
    metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", variable["query"]).groups()
    assert label in prometheus.query(metric)[0]["metric"]


@pytest.mark.parametrize("name", ALERTS)
def test_an_alert_reads_series_that_exist(prometheus, name):
    prometheus.check_names(ALERTS[name]["expr"])


def test_every_alert_is_evaluated_and_none_fires(prometheus):
    def evaluated():
        rules = [rule for group in prometheus.get("rules")["groups"] for rule in group["rules"]]
        return all(rule["health"] != "unknown" for rule in rules) and rules

    rules = eventually("the rules are evaluated", evaluated)
    assert {rule["name"]: rule["health"] for rule in rules} == dict.fromkeys(ALERTS, "ok")
    assert [rule["name"] for rule in rules if rule["state"] == "firing"] == []


@pytest.mark.parametrize(
    "expression", ["tactus_world", "rate(tacts_worlds[5m])", 'tactus_worlds{state="lost"}']
)
def test_a_wrong_name_is_noticed(prometheus, expression):
    with pytest.raises(AssertionError):
        prometheus.check_names(expression)
