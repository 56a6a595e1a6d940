"""The names that the command shows its users: flags, metrics, and the fields of built-in records.

Run as a program, it adds new ones to names.txt. It never takes one out.
"""

import json
import re
import tempfile
from collections import defaultdict
from pathlib import Path

from support import Server, fetch, given, run

RECORD = Path("tests/compat/names.txt")


def flags():
    for command in re.findall(r"^  ([a-z]+(?: [a-z]+)?)\b", run(given("TACTUS"), "help"), re.MULTILINE):
        usage = run(given("TACTUS"), *command.split(), "--help")
        for flag in re.findall(r"^  (--[a-z-]+)", usage, re.MULTILINE):
            yield f"command {command}", flag


def metrics(server):
    text = fetch(f"http://{server.addresses['metrics']}/metrics")[1]
    for name, kind in re.findall(r"^# TYPE (\w+) (\w+)$", text, re.MULTILINE):
        yield f"metric {name}", kind
        for labels in re.findall(rf"^{name}{{(.*)}}", text, re.MULTILINE):
            for label in re.findall(r'(\w+)="', labels):
                yield f"metric {name}", f"{{{label}}}"


def fields(owner, described, path=""):
    for field in described:
        name = path + field["name"]
        default = json.dumps(field.get("default_value"))
        yield owner, f"{name}:{field['type']}={default}".replace(" ", "")
        yield from ((owner, f"{name}:{value}") for value in field["enum_names"])
        yield from fields(owner, field["fields"], f"{name}.")


def current():
    """Pairs of an owner and one of its names."""
    with tempfile.TemporaryDirectory() as data, Server(given("TACTUS"), data=data) as server:
        server.call("world", "create", "w", Path("tests/compat/settings.yaml").absolute(), "--paused")
        server.call("world", "step", "w", 30)
        names = {*flags(), *metrics(server)}
        for record in server.call("world", "schema", "w")["types"]:
            owner = f"record {record['name']}"
            names |= {(owner, record["role"]), *fields(owner, record["fields"])}
    return names


def recorded():
    lines = (line.partition(": ") for line in RECORD.read_text().splitlines())
    return {(owner, name) for owner, _, names in lines for name in names.split()}


if __name__ == "__main__":
    owners = defaultdict(list)
    for owner, name in sorted(recorded() | current()):
        owners[owner].append(name)
    RECORD.write_text("".join(f"{owner}: {' '.join(names)}\n" for owner, names in owners.items()))
