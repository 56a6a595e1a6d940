"""Plays over a link that really delays and loses packets, by datagram and by TCP at once.

It runs in a network namespace of its own. Each packet goes out through a TUN device, and comes back in with
its addresses swapped, so that the kernel's own TCP and UDP meet the loss.
"""

import argparse
import fcntl
import heapq
import json
import os
import random
import select
import socket
import struct
import subprocess
import tempfile
import threading
import time

NEAR, FAR = "10.9.0.1", "10.9.0.2"
TUNSETIFF, SIOCSIFADDR, SIOCSIFNETMASK, SIOCSIFFLAGS = 0x400454CA, 0x8916, 0x891C, 0x8914
IFF_UP, IFF_TUN, IFF_NO_PI = 0x1, 0x1, 0x1000
SCENES = {"arena": "examples/arena/arena.yaml", "playground": "examples/scenes/playground.yaml"}
TRANSPORTS = {"udp": "UDP", "grpc": "TCP"}
HEADINGS = "LOSS SCENE MODE BY LATE CORRECTIONS STALLS FALLBACKS DESYNCS B/S-IN B/S-OUT"
# Each case has a world for each transport. In the playground nobody touches another player, so only late
# inputs cause corrections.
CASES = [("arena", "lockstep"), ("arena", "rollback"), ("playground", "ghost"), ("arena", "ghost")]


class Link:
    """What is sent to FAR arrives at NEAR, as if from FAR."""

    def __init__(self, round_trip_ms):
        self.loss = 0.0
        self._delay = round_trip_ms / 2000
        self._tun = os.open("/dev/net/tun", os.O_RDWR)
        fcntl.ioctl(self._tun, TUNSETIFF, struct.pack("16sH22x", b"link", IFF_TUN | IFF_NO_PI))
        with socket.socket() as control:
            for request, address in ((SIOCSIFADDR, NEAR), (SIOCSIFNETMASK, "255.255.255.0")):
                fcntl.ioctl(
                    control,
                    request,
                    struct.pack("16sH2x4s16x", b"link", socket.AF_INET, socket.inet_aton(address)),
                )
            for name in (b"link", b"lo"):
                fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", name, IFF_UP))
        threading.Thread(target=self._carry, daemon=True).start()

    def _carry(self):
        dice = random.Random(1)
        held = []
        while True:
            if select.select([self._tun], [], [], max(held[0][0] - time.monotonic(), 0) if held else None)[0]:
                packet = os.read(self._tun, 65536)
                if packet[0] >> 4 == 4 and dice.random() >= self.loss:
                    # Swapping leaves every checksum right.
                    swapped = packet[:12] + packet[16:20] + packet[12:16] + packet[20:]
                    heapq.heappush(held, (time.monotonic() + self._delay, swapped))
            while held and held[0][0] <= time.monotonic():
                os.write(self._tun, heapq.heappop(held)[1])


def play(program, link, percent, options):
    """Gives the bots' report for each case and transport."""

    def call(*words):
        subprocess.run([program, "--server", f"{NEAR}:7420", *words], check=True, stdout=subprocess.DEVNULL)

    link.loss = percent / 100
    crowds = {}
    for scene, mode in CASES:
        for transport in TRANSPORTS:
            world = f"{scene}-{mode}-{transport}"
            call("world", "create", world, SCENES[scene])
            command = [program, "bots", world, "--json", f"--server={FAR}:7420", f"--transport={transport}"]
            command += [f"--mode={mode}", f"--count={options.players}", f"--seconds={options.seconds}"]
            crowds[scene, mode, transport] = subprocess.Popen(command, stdout=subprocess.PIPE)
    reports = {case: json.loads(bots.communicate()[0]) for case, bots in crowds.items()}
    for case in crowds:
        call("world", "delete", "-".join(case))
    return reports


def print_row(*cells):
    print("".join(f"{cell:>12}" for cell in cells), flush=True)


def print_reports(percent, reports):
    for (scene, mode, transport), report in reports.items():
        ticks = sum(bot["ticks"] for bot in report["bots"])
        seconds = report["count"] * report["seconds"]
        late = "" if mode == "ghost" else f"{100 * report['late_inputs'] / ticks:.2f}%"
        corrections = report["corrections"] if mode == "ghost" else ""
        counts = [report[key] for key in ("stalls", "fallbacks", "desyncs")]
        rates = [round(report[key] / seconds) for key in ("bytes_received", "bytes_sent")]
        print_row(f"{percent:g}%", scene, mode, TRANSPORTS[transport], late, corrections, *counts, *rates)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the tactus command")
    parser.add_argument(
        "--loss", type=float, nargs="+", default=[0, 2, 5, 10], help="percent, in each direction"
    )
    parser.add_argument("--round-trip-ms", type=float, default=80)
    parser.add_argument("--seconds", type=int, default=90)
    parser.add_argument("--players", type=int, default=4)
    options = parser.parse_args()

    link = Link(options.round_trip_ms)
    with tempfile.TemporaryDirectory() as data:
        serve = [options.program, "serve", "--json", "--insecure", "--log-level=error", f"--data={data}"]
        serve += [f"--listen={NEAR}:7420", "--web=off", "--metrics=off"]
        with subprocess.Popen(serve, stdout=subprocess.PIPE) as server:
            try:
                server.stdout.readline()
                print_row(*HEADINGS.split())
                for percent in options.loss:
                    print_reports(percent, play(options.program, link, percent, options))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
