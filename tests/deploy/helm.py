"""Renders the chart."""

import json
import os
import tempfile

import yaml
from support import CHART, attempt, tool

IMAGE = {"image": {"repository": "registry.example.com/my-game", "tag": "1"}}
TLS = {"tls": {"secret": "tactus-tls"}}
TOKENS = {"tokens": {"secret": "tactus-tokens"}}
SEVERAL = {"replicas": 3, "postgres": {"secret": "tactus-postgres", "caSecret": "tactus-postgres-ca"}}

MODES = {
    "volume": IMAGE | TLS | TOKENS,
    "postgres": IMAGE | TLS | TOKENS | SEVERAL,
    "public": IMAGE
    | TLS
    | TOKENS
    | SEVERAL
    | {
        "service": {"type": "LoadBalancer"},
        "servers": {
            "host": "$(POD_NAME).play.example.com",
            "serviceType": "LoadBalancer",
            "annotations": {"external-dns.alpha.kubernetes.io/hostname": "$(POD_NAME).play.example.com"},
        },
    },
    "ingress": IMAGE
    | TOKENS
    | SEVERAL
    | {
        "tls": {"endsAtProxy": True},
        "servers": {"host": "$(POD_NAME).play.example.com", "port": 443, "serviceType": "ClusterIP"},
        "datagrams": {
            "host": "$(POD_NAME).udp.example.com",
            "serviceType": "LoadBalancer",
            "annotations": {"external-dns.alpha.kubernetes.io/hostname": "$(POD_NAME).udp.example.com"},
        },
    },
    "node-port": IMAGE
    | TLS
    | TOKENS
    | {"service": {"type": "NodePort"}, "datagrams": {"enabled": True, "port": 30423}},
    "proxy": IMAGE | TOKENS | {"tls": {"endsAtProxy": True}},
    "client-certificates": IMAGE | {"tls": {"secret": "tactus-tls", "clientCaSecret": "tactus-ca"}},
    "insecure": IMAGE | {"insecure": True, "web": {"enabled": False}, "settings": {"max-entities": 3000000}},
}


def helm(*arguments, values, kubeconfig=os.devnull):
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "KUBECONFIG": str(kubeconfig)}
        return attempt(tool("helm"), *arguments, CHART, "--values=-", input=json.dumps(values), env=env)


def template(values, release="tactus"):
    return helm("template", "--namespace=games", "--kube-version=1.34.0", release, values=values)


def render(values, release="tactus"):
    """Returns the objects by kind and name."""
    result = template(values, release)
    assert result.returncode == 0, result.stderr
    return {
        (item["kind"], item["metadata"]["name"]): item for item in yaml.safe_load_all(result.stdout) if item
    }


def pod_of(values):
    return render(values)["StatefulSet", "tactus"]["spec"]["template"]["spec"]
