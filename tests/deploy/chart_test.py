import json

import pytest
import yaml
from helm import IMAGE, MODES, SEVERAL, TLS, TOKENS, helm, pod_of, render, template
from support import CHART

GUARDED = IMAGE | TLS | TOKENS
OPEN = IMAGE | {"insecure": True}
UDP_ON = {"datagrams": {"enabled": True}}
BALANCER = {"service": {"type": "LoadBalancer"}}

REFUSALS = {
    "no image": (TLS | TOKENS, "set image.repository"),
    "no access control": (IMAGE, "no access control"),
    "TLS alone": (IMAGE | TLS, "no access control"),
    "tokens in plain text": (IMAGE | TOKENS, "no access control"),
    "a proxy with no tokens": (IMAGE | {"tls": {"endsAtProxy": True}}, "no access control"),
    "several behind a proxy with no names": (MODES["proxy"] | SEVERAL, "through the proxy"),
    "TLS twice": (GUARDED | {"tls": {"secret": "tls", "endsAtProxy": True}}, "not both"),
    "a client CA with no TLS": (OPEN | {"tls": {"clientCaSecret": "ca"}}, "needs tls.secret"),
    "an open balancer": (OPEN | {"service": {"type": "LoadBalancer"}}, "ClusterIP Services only"),
    "an open node port": (OPEN | {"service": {"type": "NodePort"}}, "ClusterIP Services only"),
    "an open server": (OPEN | {"servers": {"serviceType": "LoadBalancer"}}, "ClusterIP Services only"),
    "two servers on a volume": (GUARDED | {"replicas": 2}, "need postgres.secret"),
    "a database's CA with no database": (GUARDED | {"postgres": {"caSecret": "ca"}}, "needs postgres.secret"),
    "two stores": (GUARDED | SEVERAL | {"volume": {"existingClaim": "old"}}, "not both"),
    "one address for all": (
        GUARDED | SEVERAL | {"servers": {"host": "example.com"}},
        "must hold $(POD_NAME)",
    ),
    "inside names for outside clients": (
        GUARDED | SEVERAL | {"service": {"type": "LoadBalancer"}},
        "set servers.host",
    ),
    "an outside port on inside names": (GUARDED | SEVERAL | {"servers": {"port": 443}}, "needs servers.host"),
    "evicting every server": (
        GUARDED | SEVERAL | {"disruptionBudget": {"maxUnavailable": 3}},
        "must leave a server",
    ),
    "UDP on the number of a TCP port": (GUARDED | {"datagrams": {"port": 7420}}, "must differ from the TCP"),
    "one UDP address for all": (
        GUARDED | SEVERAL | {"datagrams": {"enabled": True, "host": "example.com"}},
        "datagrams.host must hold $(POD_NAME)",
    ),
    "UDP Services with no names": (
        GUARDED | {"datagrams": {"serviceType": "LoadBalancer"}},
        "needs datagrams.host",
    ),
    "a UDP name that nothing would use": (
        GUARDED | BALANCER | {"datagrams": {"host": "example.com"}},
        "needs datagrams.serviceType",
    ),
    "UDP through an ingress": (MODES["ingress"] | UDP_ON, "an ingress cannot tell"),
    "a UDP node port with no number": (MODES["node-port"] | UDP_ON, "a free node port"),
    "an open UDP balancer": (OPEN | {"datagrams": MODES["ingress"]["datagrams"]}, "ClusterIP Services only"),
    "UDP as a setting": (GUARDED | {"settings": {"udp-advertise": ":1"}}, "settings.udp-advertise is set by"),
    "on as text": (GUARDED | {"datagrams": {"enabled": "on"}}, "/datagrams/enabled"),
    "insecure as a setting": (GUARDED | {"settings": {"insecure": True}}, "settings.insecure is set by"),
    "a URL as a setting": (GUARDED | {"settings": {"store": "postgres://"}}, "settings.store is set by"),
    "no keys by a variable": (
        GUARDED | {"extraEnv": [{"name": "TACTUS_TOKEN_KEYS", "value": ""}]},
        "TACTUS_TOKEN_KEYS is set by",
    ),
    "a misspelt value": (GUARDED | {"tokens": {"secrets": "keys"}}, "'secrets' not allowed"),
    "false as text": (IMAGE | {"insecure": "false"}, "want boolean"),
    "a size in bytes": (GUARDED | {"volume": {"size": "10"}}, "/volume/size"),
}

PODS = ["tactus-0", "tactus-1", "tactus-2"]
# The values, the host that clients are told, and the Services with the UDP port besides the headless one.
UDP_ROUTES = {
    "one server": (GUARDED, None, ["tactus"]),
    "values from a chart that had no datagrams": (GUARDED | {"datagrams": None}, None, ["tactus"]),
    "one behind a balancer": (GUARDED | BALANCER | UDP_ON, None, ["tactus"]),
    "one on a node port": (MODES["node-port"], None, ["tactus"]),
    "one behind a proxy": (
        MODES["proxy"] | {"datagrams": {"host": "udp.example.com", "serviceType": "LoadBalancer"}},
        "udp.example.com",
        ["tactus-0-udp"],
    ),
    "several": (MODES["postgres"], "$(POD_NAME).tactus-servers.games.svc", []),
    "several behind balancers": (MODES["public"] | UDP_ON, "$(POD_NAME).play.example.com", PODS),
    "several behind an ingress": (
        MODES["ingress"],
        "$(POD_NAME).udp.example.com",
        [f"{pod}-udp" for pod in PODS],
    ),
}
NO_UDP = {
    "turned off": MODES["ingress"] | {"datagrams": MODES["ingress"]["datagrams"] | {"enabled": False}},
    "a balancer": GUARDED | BALANCER,
    "a node port": GUARDED | {"service": {"type": "NodePort"}},
    "a proxy": MODES["proxy"],
    "several behind balancers": MODES["public"],
    "several behind an ingress": MODES["ingress"] | {"datagrams": {}},
}


def udp_ports(ports):
    return [port for port in ports if port.get("protocol") == "UDP"]


def udp_services(values):
    """The UDP ports of the Services that have any, by name."""
    services = {name: item["spec"] for (kind, name), item in render(values).items() if kind == "Service"}
    return {name: ports for name, spec in services.items() if (ports := udp_ports(spec["ports"]))}


def env_of(values):
    return {entry["name"]: entry.get("value") for entry in pod_of(values)["containers"][0]["env"]}


@pytest.mark.parametrize("case", REFUSALS)
def test_unsafe_values_are_refused_with_the_cause(case):
    values, cause = REFUSALS[case]
    result = template(values)
    assert result.returncode != 0
    assert cause in result.stderr


def test_helm_finds_nothing_to_warn_of():
    result = helm("lint", "--strict", "--kube-version=1.34.0", values=MODES["public"])
    assert result.returncode == 0, result.stdout


def test_a_volume_outlives_its_release_and_postgres_needs_none():
    claim = render(MODES["volume"])["PersistentVolumeClaim", "tactus"]
    assert claim["metadata"]["annotations"] == {"helm.sh/resource-policy": "keep"}
    assert ("PersistentVolumeClaim", "tactus") not in render(MODES["postgres"])


def test_no_service_exposes_the_metrics():
    services = [item for (kind, _), item in render(MODES["public"]).items() if kind == "Service"]
    assert [[port["name"] for port in item["spec"]["ports"]] for item in services] == [["grpc", "web"]] * 5


def test_each_server_has_a_service_with_its_own_host():
    annotations = render(MODES["public"])["Service", "tactus-2"]["metadata"]["annotations"]
    assert list(annotations.values()) == ["tactus-2.play.example.com"]
    assert env_of(MODES["public"])["TACTUS_ADVERTISE"] == "$(POD_NAME).play.example.com:7420"


def test_clients_of_an_ingress_are_sent_on_through_it():
    servers = {"host": "$(POD_NAME).play.example.com", "port": 443, "serviceType": "ClusterIP"}
    values = MODES["proxy"] | SEVERAL | {"servers": servers}
    assert env_of(values)["TACTUS_ADVERTISE"] == "$(POD_NAME).play.example.com:443"
    assert ("Service", "tactus-2") in render(values)


def test_clients_in_a_mesh_are_sent_to_inside_names_with_or_without_a_default_port():
    for port in {}, {"port": None}:
        servers = {"host": "$(POD_NAME).tactus-servers.games.svc"} | port
        env = env_of(MODES["proxy"] | SEVERAL | {"servers": servers})
        assert env["TACTUS_ADVERTISE"] == "$(POD_NAME).tactus-servers.games.svc:7420"


@pytest.mark.parametrize("case", UDP_ROUTES)
def test_datagrams_have_a_route_to_the_server_that_has_their_stream(case):
    values, host, names = UDP_ROUTES[case]
    (port,) = udp_ports(pod_of(values)["containers"][0]["ports"])
    env = env_of(values)
    assert (env["TACTUS_UDP"], env.get("TACTUS_UDP_ADVERTISE")) == (f"0.0.0.0:{port['containerPort']}", host)
    services = udp_services(values)
    assert services.keys() == {"tactus-servers", *names}
    for (exposed,) in services.values():
        assert (exposed["port"], exposed["targetPort"]) == (port["containerPort"], port["name"])


@pytest.mark.parametrize("case", NO_UDP)
def test_with_no_sure_route_the_servers_take_no_datagrams(case):
    values = NO_UDP[case]
    assert env_of(values)["TACTUS_UDP"] == "off"
    assert udp_ports(pod_of(values)["containers"][0]["ports"]) == []
    assert udp_services(values) == {}


def test_the_udp_node_port_has_the_number_that_clients_are_told():
    assert udp_services(MODES["node-port"])["tactus"][0]["nodePort"] == 30423


def test_a_service_for_udp_has_one_protocol_and_its_own_host():
    service = render(MODES["ingress"])["Service", "tactus-2-udp"]
    assert [port["protocol"] for port in service["spec"]["ports"]] == ["UDP"]
    assert list(service["metadata"]["annotations"].values()) == ["tactus-2.udp.example.com"]


def test_only_one_of_several_servers_waits_before_it_is_ready():
    def delay(values):
        return pod_of(values)["containers"][0]["readinessProbe"].get("initialDelaySeconds", 0)

    assert (delay(MODES["postgres"]), delay(MODES["volume"])) == (10, 0)
    # Kubernetes refuses an upgrade that changes it.
    assert render(MODES["postgres"])["StatefulSet", "tactus"]["spec"]["podManagementPolicy"] == "Parallel"


def test_the_budget_lets_a_pod_that_is_not_ready_go():
    budget = render(GUARDED)["PodDisruptionBudget", "tactus"]["spec"]
    assert budget["unhealthyPodEvictionPolicy"] == "AlwaysAllow"


def test_a_server_has_the_memory_for_its_entities():
    assert env_of(GUARDED)["TACTUS_MAX_ENTITIES"] == "1000000"
    assert pod_of(GUARDED)["containers"][0]["resources"]["limits"] == {"memory": "4Gi"}


@pytest.mark.parametrize(
    ("limit", "requested"),
    [("1Gi", "1Gi"), ("1.5Gi", "1.5Gi"), ("2G", "2G"), (2**30, 2**30), ("3000Mi", "2Gi"), (None, "2Gi")],
)
def test_the_memory_request_never_passes_the_limit(limit, requested):
    pod = pod_of(GUARDED | {"resources": {"limits": {"memory": limit}}})
    assert pod["containers"][0]["resources"]["requests"] == {"cpu": 1, "memory": requested}


def test_settings_keep_their_text():
    settings = {
        "max-entities": 8000000,
        "check-serializers": False,
        "workers": 3,
        "token-audience": 'a", b: c',
    }
    env = env_of(GUARDED | {"settings": settings})
    assert env["TACTUS_MAX_ENTITIES"] == "8000000"
    assert env["TACTUS_CHECK_SERIALIZERS"] == "false"
    assert env["TACTUS_WORKERS"] == "3"
    assert env["TACTUS_TOKEN_AUDIENCE"] == 'a", b: c'


def test_the_web_port_answers_to_any_name_only_with_tokens():
    assert env_of(GUARDED)["TACTUS_WEB_HOSTS"] == "*"
    own_name = "$(POD_NAME).tactus-servers.games.svc"
    assert env_of(OPEN)["TACTUS_WEB_HOSTS"] == f"tactus,tactus.games,tactus.games.svc,{own_name}"
    env = env_of(GUARDED | {"web": {"hosts": ["a.test", "b.test"], "origins": ["https://c.test"]}})
    assert (env["TACTUS_WEB_HOSTS"], env["TACTUS_WEB_ORIGINS"]) == ("a.test,b.test", "https://c.test")


def test_the_grace_period_outlasts_a_shutdown():
    pod = pod_of(GUARDED | {"shutdown": {"drainSeconds": 40, "timeoutSeconds": 100}})
    assert pod["terminationGracePeriodSeconds"] > 140


def test_a_digest_wins_over_a_tag():
    digest = "sha256:" + "0" * 64
    pod = pod_of(GUARDED | {"image": {"repository": "game", "tag": "1", "digest": digest}})
    assert pod["containers"][0]["image"] == f"game@{digest}"


def test_the_alerts_and_the_dashboard_arrive_unchanged():
    objects = render(GUARDED | {"monitoring": {"podMonitor": True, "alerts": True, "dashboard": True}})
    rules = yaml.safe_load((CHART / "monitoring/alerts.yaml").read_text())
    assert objects["PrometheusRule", "tactus"]["spec"] == rules
    dashboard = json.loads((CHART / "monitoring/dashboard.json").read_text())
    assert json.loads(objects["ConfigMap", "tactus-dashboard"]["data"]["tactus.json"]) == dashboard
    monitor = objects["PodMonitor", "tactus"]["spec"]
    labels = objects["StatefulSet", "tactus"]["spec"]["template"]["metadata"]["labels"]
    assert labels[monitor["jobLabel"]] == "tactus"
    assert monitor["selector"]["matchLabels"].items() <= labels.items()
