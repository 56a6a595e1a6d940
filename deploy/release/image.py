"""Writes an OCI image layout that is also a `docker load` archive."""

import hashlib
import json
from collections.abc import Sequence

from toolchain import INSTALL_FOLDER
from tree import File, Folder, Link, Tree, compress, to_tar

USER = 65532  # And group.
COMMAND = "/usr/bin/tactus"  # Whatever the game's name, so that one chart serves every game.
CERTIFICATES = "etc/ssl/certs/ca-certificates.crt"  # Where gRPC looks.

# glibc loads these by name, to look up hosts and users.
GLIBC_PLUGINS = ("libnss_dns.so.2", "libnss_files.so.2")

_SECOND = 10**9
_MEDIA_TYPE = "application/vnd.oci.image."

# deploy/Containerfile says the same.
_CONFIG = {
    "User": f"{USER}:{USER}",
    "Entrypoint": [COMMAND],
    "Cmd": ["serve"],
    "Env": [
        "PATH=/usr/bin",
        "TACTUS_DATA=/data",
        "TACTUS_LISTEN=0.0.0.0:7420",
        "TACTUS_WEB=0.0.0.0:7421",
        "TACTUS_METRICS=0.0.0.0:7422",
    ],
    "WorkingDir": "/data",  # SQLite's last choice for temporary files, and the only one on a read-only root.
    "Volumes": {"/data": {}},
    "ExposedPorts": {"7420/tcp": {}, "7420/udp": {}, "7421/tcp": {}, "7422/tcp": {}},
    "Healthcheck": {"Test": ["CMD", COMMAND, "health"], "Interval": 10 * _SECOND, "Timeout": 5 * _SECOND},
}


def system_files(name: str) -> Tree:
    """What an image needs besides libraries and certificates."""
    passwd = f"root:x:0:0::/:/sbin/nologin\ntactus:x:{USER}:{USER}::/data:/sbin/nologin\n"
    return {
        "data": Folder(0o750, USER),
        "etc/group": File(f"root:x:0:\ntactus:x:{USER}:\n".encode()),
        "etc/nsswitch.conf": File(b"passwd: files\ngroup: files\nhosts: files dns\n"),
        "etc/passwd": File(passwd.encode()),
        f"{INSTALL_FOLDER[1:]}/ssl/cert.pem": Link(f"/{CERTIFICATES}"),  # Where OpenSSL looks.
        COMMAND[1:]: Link(f"{INSTALL_FOLDER}/bin/{name}"),
    }


def to_image(reference: str, layers: Sequence[Tree]) -> bytes:
    """`reference` is the name and tag that loading gives it."""
    layout: Tree = {"oci-layout": File(_encode({"imageLayoutVersion": "1.0.0"}))}

    def add_blob(kind: str, content: bytes) -> dict[str, object]:
        layout[_blob_path(content)] = File(content)
        return {"mediaType": _MEDIA_TYPE + kind, "digest": _digest(content), "size": len(content)}

    tars = [to_tar(layer) for layer in layers]
    packed = [compress(tar) for tar in tars]
    config = _encode(
        {
            "architecture": "amd64",
            "os": "linux",
            "created": "1970-01-01T00:00:00Z",
            "config": _CONFIG,
            "rootfs": {"type": "layers", "diff_ids": [_digest(tar) for tar in tars]},
        }
    )
    manifest = {
        "schemaVersion": 2,
        "mediaType": _MEDIA_TYPE + "manifest.v1+json",
        "config": add_blob("config.v1+json", config),
        "layers": [add_blob("layer.v1.tar+gzip", layer) for layer in packed],
    }
    # Podman takes the image's name from the first, and containerd from the second.
    names = {"org.opencontainers.image.ref.name": reference, "io.containerd.image.name": reference}
    entry = add_blob("manifest.v1+json", _encode(manifest)) | {"annotations": names}
    index = {"schemaVersion": 2, "mediaType": _MEDIA_TYPE + "index.v1+json", "manifests": [entry]}
    docker = {"Config": _blob_path(config), "RepoTags": [reference], "Layers": [*map(_blob_path, packed)]}
    return to_tar(layout | {"index.json": File(_encode(index)), "manifest.json": File(_encode([docker]))})


def _encode(value: object) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def _digest(content: bytes) -> str:
    return "sha256:" + hashlib.sha256(content).hexdigest()


def _blob_path(content: bytes) -> str:
    return "blobs/" + _digest(content).replace(":", "/")
