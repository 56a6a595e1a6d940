"""Installs the chart in a real control plane on loopback. There is no node, so no pod runs."""

import json
import secrets
import ssl
import urllib.request
from pathlib import Path

import pytest
import yaml
from helm import MODES, helm
from support import Process, eventually, fetch, free_port, make_certificate, tool


class Cluster:
    def __init__(self, folder):
        self.port = free_port()
        self.token = secrets.token_hex()
        self.kubeconfig = folder / "kubeconfig"
        self._certificate = folder / "cert"
        self._url = f"https://127.0.0.1:{self.port}"
        cluster = {"server": self._url, "certificate-authority": str(self._certificate)}
        config = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": self.token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        self.kubeconfig.write_text(json.dumps(config))

    def request(self, path, body=None, method=None):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = body and json.dumps(body).encode()
        request = urllib.request.Request(
            f"{self._url}{path}?fieldValidation=Strict", data, headers, method=method
        )
        return fetch(request, ssl.create_default_context(cafile=self._certificate))

    def get(self, path):
        status, body = self.request(path)
        assert status == 200, body
        return json.loads(body)

    def create(self, path, body):
        status, answer = self.request(path, body)
        assert status == 201, answer

    def add_namespace(self, name):
        """It admits only pods that meet the strictest of Kubernetes' security standards."""
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.create("/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
        self.create(f"/api/v1/namespaces/{name}/serviceaccounts", {"metadata": {"name": "default"}})

    def install(self, namespace, values, *flags, release="tactus"):
        arguments = "upgrade", "--install", f"--namespace={namespace}", *flags, release
        result = helm(*arguments, values=values, kubeconfig=self.kubeconfig)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    def pods(self, namespace, count):
        def made():
            pods = self.get(f"/api/v1/namespaces/{namespace}/pods")["items"]
            return len(pods) == count and pods

        return eventually(f"{namespace} has {count} pods", made)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    cluster = Cluster(folder)
    (folder / "tokens").write_text(f"{cluster.token},test,test,system:masters\n")
    make_certificate(folder, "IP:127.0.0.1")
    store, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    etcd = f"""--listen-client-urls={store} --advertise-client-urls={store} --listen-peer-urls={peer}
        --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"""
    server = f"""--etcd-servers={store} --bind-address=127.0.0.1 --advertise-address=127.0.0.1
        --secure-port={cluster.port} --endpoint-reconciler-type=none --service-cluster-ip-range=127.1.0.0/24
        --tls-cert-file=cert --tls-private-key-file=key --token-auth-file=tokens --authorization-mode=RBAC
        --service-account-issuer=test --service-account-key-file=key --service-account-signing-key-file=key"""
    controllers = (
        "--kubeconfig=kubeconfig --controllers=statefulset,disruption --leader-elect=false --secure-port=0"
    )

    def start(program, flags):
        return Process(tool(program, beside="KUBE_APISERVER"), *flags.split(), cwd=folder, env={})

    with start("etcd", etcd), start("kube-apiserver", server) as process:
        process.until("it is ready", lambda: cluster.request("/readyz")[0] == 200)
        with start("kube-controller-manager", controllers):
            yield cluster


def selected(pods, selector):
    return [pod["metadata"]["name"] for pod in pods if selector.items() <= pod["metadata"]["labels"].items()]


@pytest.mark.parametrize("mode", MODES)
def test_the_chart_installs_and_its_pods_are_admitted(cluster, mode):
    cluster.add_namespace(mode)
    cluster.install(mode, MODES[mode])
    count = MODES[mode].get("replicas", 1)
    pods = cluster.pods(mode, count)
    everyone = selected(pods, {})
    for service in cluster.get(f"/api/v1/namespaces/{mode}/services")["items"]:
        name = service["metadata"]["name"].removesuffix("-udp")
        assert selected(pods, service["spec"]["selector"]) == ([name] if name in everyone else everyone)
    for pod in pods:
        assert pod["spec"]["subdomain"] == "tactus-servers"
        assert {
            volume["secret"]["defaultMode"] for volume in pod["spec"]["volumes"] if "secret" in volume
        } <= {0o440}
    budget = f"/apis/policy/v1/namespaces/{mode}/poddisruptionbudgets/tactus"
    eventually("the budget covers the pods", lambda: cluster.get(budget)["status"]["expectedPods"] == count)


@pytest.mark.parametrize("mode", ["volume", "postgres"])
def test_a_drain_can_evict_a_server_that_runs_and_is_not_ready(cluster, mode):
    namespace = f"drained-{mode}"
    cluster.add_namespace(namespace)
    cluster.install(namespace, MODES[mode])
    pod = cluster.pods(namespace, MODES[mode].get("replicas", 1))[0]
    path = f"/api/v1/namespaces/{namespace}/pods/tactus-0"
    # No budget protects a pod that is still pending.
    pod["status"] |= {"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}]}
    status, answer = cluster.request(f"{path}/status", pod, "PUT")
    assert status == 200, answer
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "tactus-0"}}
    cluster.create(f"{path}/eviction", eviction)


def test_an_upgrade_can_change_the_image_and_the_store(cluster):
    cluster.add_namespace("upgraded")
    cluster.install("upgraded", MODES["volume"])
    cluster.install("upgraded", MODES["public"] | {"image": {"repository": "game", "tag": "2"}})
    assert cluster.pods("upgraded", 3)[-1]["spec"]["containers"][0]["image"] == "game:2"
    assert (
        "deletionTimestamp"
        not in cluster.get("/api/v1/namespaces/upgraded/persistentvolumeclaims/tactus")["metadata"]
    )


def test_an_upgrade_can_add_the_udp_port_and_take_it_away(cluster):
    cluster.add_namespace("udp")
    for enabled in "auto", True, "auto":
        values = {"service": {"type": "LoadBalancer"}, "datagrams": {"enabled": enabled}}
        # Without server-side apply, as in Helm 3, ports that share a number are merged.
        notes = cluster.install("udp", MODES["volume"] | values, "--server-side=false")
        service = cluster.get("/api/v1/namespaces/udp/services/tactus")["spec"]
        pod = cluster.get("/apis/apps/v1/namespaces/udp/statefulsets/tactus")["spec"]["template"]["spec"]
        udp = ["udp"] if enabled is True else []
        assert [port["name"] for port in service["ports"]] == ["grpc", "web", *udp]
        assert [port["name"] for port in pod["containers"][0]["ports"]] == ["grpc", "web", "metrics", *udp]
        assert ("UDP port 7423 of the address" if udp else "Datagrams are off") in notes


def test_the_longest_name_and_every_option_are_accepted(cluster):
    options = {
        "image": MODES["public"]["image"] | {"pullSecrets": ["registry"]},
        "monitoring": {"dashboard": True, "labels": {"release": "monitoring"}},
        "datagrams": MODES["ingress"]["datagrams"],
        "podLabels": {"team": "games"},
        "podAnnotations": {"note": "1"},
        "serviceAccountName": "default",
        "tolerations": [{"key": "games", "operator": "Exists"}],
        "topologySpreadConstraints": [
            {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "ScheduleAnyway", "labelSelector": {}}
        ],
        "extraEnv": [{"name": "PGSSLMODE", "value": "verify-full"}],
        "extraVolumes": [{"name": "database-ca", "configMap": {"name": "database-ca"}}],
        "extraVolumeMounts": [{"name": "database-ca", "mountPath": "/etc/database"}],
    }
    cluster.add_namespace("options")
    cluster.install("options", MODES["public"] | options, release="a" * 53)
    assert cluster.pods("options", 3)[0]["spec"]["tolerations"][0]["key"] == "games"


def test_the_pod_and_the_service_of_the_agones_fleet_are_admitted(cluster):
    pod = yaml.safe_load(Path("deploy/agones/fleet.yaml").read_text())["spec"]["template"]["spec"]["template"]
    pod["metadata"]["name"] = "server"
    cluster.add_namespace("fleet")
    cluster.create("/api/v1/namespaces/fleet/pods", pod)
    service = yaml.safe_load(Path("deploy/agones/service.yaml").read_text())
    cluster.create("/api/v1/namespaces/fleet/services", service)
    assert selected([pod], service["spec"]["selector"]) == ["server"]

    del pod["spec"]["containers"][0]["securityContext"]
    status, refusal = cluster.request("/api/v1/namespaces/fleet/pods", pod)
    assert (status, "violates PodSecurity" in refusal) == (403, True)
