"""Programs, processes and waiting, for the tests in Python."""

import json
import os
import signal
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

PATIENCE = 120  # Seconds.
CHART = Path("deploy/helm/tactus/Chart.yaml").resolve().parent  # Helm warns of links.
SCENES = Path("examples/scenes").absolute()


def given(variable):
    """A file that BUILD.bazel gives the test."""
    return Path(os.environ[variable]).resolve()


def tool(name, beside="PYTHON"):
    return given(beside).parent / name


def attempt(*argv, timeout=PATIENCE, **options):
    return subprocess.run([*map(str, argv)], capture_output=True, text=True, timeout=timeout, **options)


def run(*argv, **options):
    result = attempt(*argv, **options)
    assert result.returncode == 0, f"{argv} ended with {result.returncode}:\n{result.stdout}{result.stderr}"
    return result.stdout


def eventually(what, condition):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.1)
    return value


def make_certificate(folder, names):
    """Writes `key` and the self-signed `cert`. `names` are as in "DNS:localhost,IP:127.0.0.1"."""
    request = "req -x509 -newkey rsa:2048 -noenc -keyout key -out cert -subj /CN=test -addext"
    run(tool("openssl"), *request.split(), f"subjectAltName={names}", cwd=folder)


def free_port():
    """For programs that cannot say which port they took."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def fetch(request, context=None):
    """Returns the status and the body. The status is None if nothing listens."""
    handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
    try:
        with urllib.request.build_opener(*handlers).open(request, timeout=PATIENCE) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError as error:
        return None, str(error)


class Process:
    """A program in the background. Leaving its `with` kills it, and prints its output for a failed test."""

    def __init__(self, *argv, **options):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [*map(str, argv)], stdin=subprocess.DEVNULL, stdout=self._log, stderr=self._log, **options
        )
        self.pid = self._process.pid

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        print(f"--- {self._process.args[0]}\n{self.output()[-4000:]}")
        self._log.close()

    def output(self):
        return Path(self._log.name).read_text(errors="replace")

    def until(self, what, condition):
        def check():
            assert self._process.poll() is None, f"it ended before {what}:\n{self.output()[-4000:]}"
            return condition()

        return eventually(what, check)

    def wait(self):
        return self._process.wait(PATIENCE)

    def terminate(self):
        """Returns its exit code."""
        os.kill(self.pid, signal.SIGTERM)
        return self.wait()


class Server(Process):
    """`serve` on free ports of loopback. `command` is the binary, after any program that runs it."""

    def __init__(self, *command, data, flags=()):
        ports = [f"--{port}=127.0.0.1:0" for port in ("listen", "web", "metrics")]
        super().__init__(*command, "serve", "--json", f"--data={data}", *ports, *flags)
        self._command = command
        try:
            self.addresses = self.until("it serves", self._announcement)
        except AssertionError:
            self.__exit__()
            raise

    def _announcement(self):
        lines = [line for line in self.output().splitlines(keepends=True) if line.startswith('{"address"')]
        return lines and lines[0].endswith("\n") and json.loads(lines[0])

    def call(self, *arguments):
        return json.loads(run(*self._command, *arguments, "--json", "--server", self.addresses["address"]))
