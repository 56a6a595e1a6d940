import re
from pathlib import Path

from support import CHART, SCENES, Server, fetch, given, run

RULES = CHART / "monitoring/alerts.yaml"
CASES = Path("tests/deploy/alerts_test.yaml")


def test_it_accepts_the_metrics(tmp_path):
    with Server(given("TACTUS"), data=tmp_path) as server:
        server.call("world", "create", "hive", SCENES / "hive.yaml")
        status, metrics = fetch(f"http://{server.addresses['metrics']}/metrics")
    assert status == 200
    assert "tactus_rpcs_total{" in metrics
    run("promtool", "check", "metrics", input=metrics)


def test_it_accepts_the_rules_and_the_configuration():
    run("promtool", "check", "rules", "--lint-fatal", RULES)
    run("promtool", "check", "config", "--syntax-only", "deploy/compose/prometheus.yaml")


def test_each_alert_fires_when_it_should_and_not_otherwise():
    assert set(re.findall(r"alert: (\w+)", RULES.read_text())) == set(
        re.findall(r"Tactus\w+", CASES.read_text())
    )
    run("promtool", "test", "rules", CASES)
