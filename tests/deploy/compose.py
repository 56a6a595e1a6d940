"""Reads the compose file as Docker Compose does, which needs no engine."""

import json
import tempfile
from pathlib import Path

from support import attempt, tool


def config(**variables):
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "DOCKER_HOST": f"unix://{home}/no-engine"} | variables
        file = Path("deploy/compose/compose.yaml").absolute()
        return attempt(tool("docker-compose"), "--file", file, "config", "--format=json", env=env)


def project(public_keys="/keys/public.json", **variables):
    result = config(GRAFANA_PASSWORD="chosen", PUBLIC_KEYS=str(public_keys), **variables)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)
