"""Plays over a link that really delays and loses packets, by datagram and by TCP at once.

It runs in a network namespace of its own. Each packet goes out through a TUN device, and comes back in with its
addresses swapped, so that the kernel's own TCP and UDP meet the loss.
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
# Each case has a world for each transport. In the playground nobody touches another player, so only late inputs
# cause corrections.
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
                fcntl.ioctl(control, request, struct.pack("16sH2x4s16x", b"link", socket.AF_INET, socket.inet_aton(address)))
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
    games = {}
    link.loss = percent / 100
    for scene, mode in CASES:
        for transport in ("udp", "grpc"):
            world = f"{scene}-{mode}-{transport}"
            subprocess.run([program, "--server", f"{NEAR}:7420", "world", "create", world, SCENES[scene]], check=True, stdout=subprocess.DEVNULL)
            flags = ["--mode", mode, "--transport", transport, "--count", str(options.players), "--seconds", str(options.seconds)]
            command = [program, "--server", f"{FAR}:7420", "bots", world, "--json", *flags]
            games[scene, mode, transport] = world, subprocess.Popen(command, stdout=subprocess.PIPE)
    reports = {case: json.loads(bots.communicate()[0]) for case, (_, bots) in games.items()}
    for world, _ in games.values():
        subprocess.run([program, "--server", f"{NEAR}:7420", "world", "delete", world], check=True, stdout=subprocess.DEVNULL)
    return reports


def print_reports(percent, reports):
    for (scene, mode, transport), report in reports.items():
        ticks = sum(bot["ticks"] for bot in report["bots"])
        seconds = report["count"] * report["seconds"]
        late = "" if mode == "ghost" else f"{100 * report['late_inputs'] / ticks:.2f}%"
        corrections = report["corrections"] if mode == "ghost" else ""
        print(
            f"{percent:4g}% {scene:11} {mode:9} {'TCP' if transport == 'grpc' else 'UDP':4} {late:>7} {corrections:>12}"
            f" {report['stalls']:7} {report['fallbacks']:10} {report['desyncs']:8}"
            f" {report['bytes_received'] / seconds:7.0f} {report['bytes_sent'] / seconds:8.0f}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the tactus command")
    parser.add_argument("--loss", type=float, nargs="+", default=[0, 2, 5, 10], help="percent, in each direction")
    parser.add_argument("--round-trip-ms", type=float, default=80)
    parser.add_argument("--seconds", type=int, default=90)
    parser.add_argument("--players", type=int, default=4)
    options = parser.parse_args()

    link = Link(options.round_trip_ms)
    with tempfile.TemporaryDirectory() as data:
        serve = ["serve", "--json", "--listen", f"{NEAR}:7420", "--insecure", "--web", "off", "--metrics", "off", "--data", data]
        with subprocess.Popen([options.program, *serve, "--log-level", "error"], stdout=subprocess.PIPE) as server:
            try:
                server.stdout.readline()
                print(" LOSS SCENE       MODE      BY      LATE  CORRECTIONS  STALLS  FALLBACKS  DESYNCS  B/S IN  B/S OUT")
                for percent in options.loss:
                    print_reports(percent, play(options.program, link, percent, options))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
