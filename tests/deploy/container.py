"""Runs an image as an engine would, with umoci and bwrap. It needs root."""

import fcntl
import json
import os
import signal
import socket
import struct
import tempfile
from pathlib import Path

from support import Process, attempt, run

_SIOCSIFFLAGS = 0x8914
_IFF_UP = 1


def leave_the_network():
    """Gives this process a network with only loopback, where images can listen on their own ports."""
    os.unshare(os.CLONE_NEWNET)
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


class Image:
    """An unpacked image, in a folder that its user can enter."""

    def __init__(self, archive):
        self._folder = tempfile.TemporaryDirectory(dir="/tmp", prefix="tactus-image-")
        folder = Path(self._folder.name)
        (layout := folder / "layout").mkdir()
        run("tar", "-xf", archive, "-C", layout)
        self.name = run("umoci", "list", "--layout", layout).strip()
        run("umoci", "raw", "unpack", "--image", f"{layout}:{self.name}", folder / "root")
        folder.chmod(0o755)
        self.root = folder / "root"
        self.config = json.loads(run("skopeo", "inspect", "--config", "--raw", f"oci:{layout}"))["config"]
        self.user, self.group = map(int, self.config["User"].split(":"))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._folder.cleanup()

    def new_folder(self, files=None):
        folder = Path(tempfile.mkdtemp(dir=self._folder.name))
        folder.chmod(0o755)
        for name, text in (files or {}).items():
            (folder / name).write_text(text)
            (folder / name).chmod(0o644)
        return folder

    def new_volume(self):
        """An engine gives a new volume the owner and the mode of the image's folder."""
        volume, original = self.new_folder(), (self.root / "data").stat()
        os.chown(volume, original.st_uid, original.st_gid)
        volume.chmod(original.st_mode)
        return volume

    def start(self, *arguments, **options):
        """Runs the entry point, with the image's own command if there are no arguments."""
        argv = self.config["Entrypoint"] + (list(arguments) or self.config["Cmd"])
        return Container(*self._confine(argv, **options), **self._identity())

    def attempt(self, *argv, **options):
        return attempt(*self._confine(argv, **options), **self._identity())

    def _identity(self):
        return {"user": self.user, "group": self.group, "extra_groups": [], "cwd": "/"}

    def _confine(self, argv, env=None, data=None, mounts=None):
        """The root is read-only. `mounts` are too, and `data` is the only folder that is not."""
        command = ["bwrap", "--ro-bind", self.root, "/", "--clearenv", "--chdir", self.config["WorkingDir"]]
        command += ["--unshare-pid", "--as-pid-1", "--die-with-parent", "--proc", "/proc", "--dev", "/dev"]
        for folder in ("proc", "dev"):
            (self.root / folder).mkdir(exist_ok=True)
        for target, source in (mounts or {}).items():
            point = self.root / target.lstrip("/")
            point.parent.mkdir(parents=True, exist_ok=True)
            point.mkdir(exist_ok=True) if source.is_dir() else point.touch()
            command += ["--ro-bind", source, target]
        if data:
            command += ["--bind", data, "/data"]
        for name, value in (dict(entry.split("=", 1) for entry in self.config["Env"]) | (env or {})).items():
            command += ["--setenv", name, value]
        return [*command, *argv]


class Container(Process):
    def first_process(self):
        return int(Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text())

    def signal_stop(self):
        os.kill(self.first_process(), signal.SIGTERM)

    def terminate(self):
        self.signal_stop()
        return self.wait()
