"""Worlds and clients come and go for SOAK_SECONDS (default 900), and what the server holds must level off."""

import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from statistics import median

import visitors
from support import SCENES, Server, fetch, given

SECONDS = int(os.environ.get("SOAK_SECONDS", "900"))
VISITS = [visitors.match] * 3 + [visitors.lobby, visitors.admin, visitors.browser]
# Short enough that all the history which is kept for a time is being trimmed by the second third.
FLAGS = ["--retain-seconds=30", "--checkpoint-seconds=10", "--max-log-entries=1000"]
# How far the median of the last third can be above that of the second. The disk keeps answers for an hour.
SLACK = {"memory_mb": 2, "threads": 2, "files": 4, "disk_mb": 2}


def holdings(server, data):
    process = Path(f"/proc/{server.pid}")
    status = dict(re.findall(r"(\w+):\s+(\d+)", (process / "status").read_text()))
    return {
        "memory_mb": int(status["RssAnon"]) / 1000,
        "threads": int(status["Threads"]),
        "files": len(os.listdir(process / "fd")),
        "disk_mb": sum(file.stat().st_size for file in data.iterdir()) / 1e6,
    }


def metric(server, name):
    text = fetch(f"http://{server.addresses['metrics']}/metrics")[1]
    return sum(map(float, re.findall(rf"^{name}(?:{{.*}})? (\S+)$", text, re.MULTILINE)))


def test_memory_threads_files_and_disk_level_off(tmp_path, capsys):
    data = tmp_path / "data"
    with Server(given("TACTUS"), data=data, flags=FLAGS) as server, ThreadPoolExecutor(len(VISITS)) as pool:
        server.call("world", "create", visitors.LOBBY, SCENES / "playground.yaml")
        end = time.monotonic() + SECONDS

        def repeat(seed, visit):
            random, folder = Random(seed), tmp_path / str(seed)
            folder.mkdir()
            while time.monotonic() < end:
                visit(server, random, folder)

        threads = [pool.submit(repeat, *numbered) for numbered in enumerate(VISITS)]
        samples = []
        while time.monotonic() < end:
            if any(thread.done() for thread in threads):
                end = 0
            samples.append(holdings(server, data))
            time.sleep(1)
        for thread in threads:
            thread.result()

        server.until("every stream has ended", lambda: metric(server, "tactus_streams") == 0)
        server.until("every seat is free", lambda: not server.call("world", "get", visitors.LOBBY)["players"])
        assert metric(server, "tactus_worlds") == 1
        assert metric(server, "tactus_desyncs_total") == metric(server, "tactus_store_errors_total") == 0
        calls, streams = metric(server, "tactus_rpcs_total"), metric(server, "tactus_play_disconnects_total")
        assert server.terminate() == 0

    third = len(samples) // 3
    thirds = [samples[i * third : (i + 1) * third] for i in range(3)]
    medians = {name: [median(sample[name] for sample in part) for part in thirds] for name in SLACK}
    with capsys.disabled():
        print(f"\n{next(visitors.numbers)} matches, {streams:.0f} Play streams and {calls:.0f} calls")
        for name, values in medians.items():
            print(f"{name:10}", *(f"{value:8.1f}" for value in values))
    assert not {name: values for name, values in medians.items() if values[2] > values[1] + SLACK[name]}
