"""Does for a pod what a node would: fills in its variables, mounts its Secrets and asks its probes."""

import contextlib
import os
import re

from support import fetch


class Node:
    def __init__(self, image, secrets):
        self.image = image
        self._secrets = secrets

    @contextlib.contextmanager
    def run(self, pod, name, address="0.0.0.0", volume=None, env=None):
        """Pods share one network here, so each of several needs its own `address` on loopback."""
        (container,) = pod["containers"]
        assert "command" not in container
        env = self._variables(container, name, address) | (env or {})
        sources = {item["name"]: item for item in pod["volumes"]}
        mounts, data = {}, None
        for mount in container["volumeMounts"]:
            if secret := sources[mount["name"]].get("secret"):
                mounts[mount["mountPath"]] = self._mount(secret, pod["securityContext"]["fsGroup"])
            else:
                assert mount["mountPath"] == "/data"
                data = volume or self.image.new_volume()
        with self.image.start(*container["args"], env=env, data=data, mounts=mounts) as started:
            yield started

    def _variables(self, container, name, address):
        env = {}
        for entry in container["env"]:
            match entry.get("valueFrom"):
                case None:
                    value = re.sub(r"\$\((\w+)\)", lambda reference: env[reference[1]], entry["value"])
                case {"fieldRef": {"fieldPath": "metadata.name"}}:
                    value = name
                case {"resourceFieldRef": {"resource": "requests.cpu"}}:
                    value = str(container["resources"]["requests"]["cpu"])
                case {"secretKeyRef": {"name": secret, "key": key}}:
                    value = self._secrets[secret][key]
                case unknown:
                    raise AssertionError(f"a node here cannot fill in {unknown}")
            env[entry["name"]] = value.replace("0.0.0.0", address)
        return env

    def _mount(self, secret, group):
        """Links into a hidden folder, whose files only the pod's group can read."""
        folder = self.image.new_folder()
        (hidden := folder / "..data").mkdir(0o755)
        for key, text in self._secrets[secret["secretName"]].items():
            (hidden / key).write_text(text)
            (hidden / key).chmod(secret["defaultMode"])
            os.chown(hidden / key, 0, group)
            (folder / key).symlink_to(f"..data/{key}")
        return folder


def probe(pod, kind, address="127.0.0.1"):
    (container,) = pod["containers"]
    request = container[f"{kind}Probe"]["httpGet"]
    (port,) = [port["containerPort"] for port in container["ports"] if port["name"] == request["port"]]
    return fetch(f"http://{address}:{port}{request['path']}")[0] == 200
