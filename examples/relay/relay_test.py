"""Runs the clients as a user would, against a real server."""

import json
import os
import re
import subprocess
import tempfile
import unittest

TACTUS = os.path.abspath(os.environ["TACTUS"])
RUN = "examples/relay/run.sh"


class Client:
    """A running client. Reads block, and the test's own time limit ends one that hangs."""

    def __init__(self, process):
        self.process = process
        self.lines = []
        self.checksums = {}

    def expect(self, pattern):
        for line in self.process.stdout:
            self.lines.append(line)
            if checksum := re.match(r"tick (\d+): checksum (\w+)", line):
                self.checksums[int(checksum[1])] = checksum[2]
            if found := re.match(pattern, line):
                return found
        raise AssertionError(f"it ended without {pattern!r}: {self.lines}")

    def next_checksum_tick(self):
        return int(self.expect(r"tick (\d+):")[1])

    def loaded_tick(self):
        return int(self.expect(r"loaded the state of tick (\d+)")[1])

    def checksum(self, tick):
        if tick not in self.checksums:
            self.expect(f"tick {tick}:")
        return self.checksums[tick]


class RelayTest(unittest.TestCase):
    def setUp(self):
        data = self.enterContext(tempfile.TemporaryDirectory())
        server = self.start(
            TACTUS, "serve", "--json", "--listen=127.0.0.1:0", "--metrics=off", "--web=off", f"--data={data}"
        )
        self.server_flag = "--server=" + json.loads(server.stdout.readline())["address"]
        self.tactus("world", "create", "chase", "examples/relay/chase.yaml")

    def start(self, *command):
        process = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.addCleanup(process.terminate)
        return process

    def tactus(self, *arguments):
        return json.loads(subprocess.check_output([TACTUS, "--json", self.server_flag, *arguments]))

    def client(self, kind, *flags):
        return Client(self.start(RUN, kind, "chase", self.server_flag, *flags))

    def two_players(self):
        players = [self.client("player", f"--player={number}") for number in (1, 2)]
        for player in players:
            player.next_checksum_tick()
        return players

    def test_players_agree_and_a_late_joiner_starts_from_an_uploaded_state(self):
        first, second = self.two_players()
        # The server asks for a state after 10 s of the world's time.
        self.tactus("world", "pause", "chase")
        self.tactus("world", "step", "chase", "300")
        self.tactus("world", "resume", "chase")
        # Either can be asked. A strict world is at most a few ticks past an upload when it arrives.
        tick = (self.tactus("world", "get", "chase")["tick"] // 15 + 2) * 15
        self.assertEqual(first.checksum(tick), second.checksum(tick))

        spectator = self.client("spectator", "--ticks=15")
        loaded = spectator.loaded_tick()
        self.assertGreater(loaded, 0)
        tick = -(-spectator.next_checksum_tick() // 15) * 15
        self.assertEqual(spectator.checksum(tick), first.checksum(tick))
        self.assertEqual(spectator.checksum(tick), second.checksum(tick))
        self.assertIn(f"uploaded the state of tick {loaded}\n", first.lines + second.lines)
        self.assertEqual(spectator.process.wait(), 0)
        self.assertEqual(len(set(first.checksums.values())), len(first.checksums))
        self.assertEqual(self.tactus("world", "get", "chase")["desync_count"], 0)

    def test_the_majority_names_a_wrong_player_and_repairs_it(self):
        first, second = self.two_players()
        cheat = self.client("player", "--player=3", "--cheat")
        desync = cheat.expect(r"desync at tick (\d+): the majority has (\w+)")
        wrong_tick = int(desync[1])
        self.assertEqual(desync[2], first.checksum(wrong_tick))
        self.assertNotEqual(cheat.checksum(wrong_tick), first.checksum(wrong_tick))

        self.assertGreaterEqual(cheat.loaded_tick(), wrong_tick)
        for _ in range(2):
            tick = cheat.next_checksum_tick()
            self.assertEqual(cheat.checksum(tick), first.checksum(tick))
            self.assertEqual(cheat.checksum(tick), second.checksum(tick))
        self.assertEqual(self.tactus("world", "get", "chase")["desync_count"], 1)
        [entry] = self.tactus("world", "log", "chase", "--category=desync")
        self.assertIn(f"at tick {wrong_tick} player 3 ", entry["message"])

    def test_a_refusal_names_its_cause(self):
        command = [RUN, "spectator", "nowhere", self.server_flag]
        outcome = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(outcome.returncode, 1)
        self.assertRegex(outcome.stderr, "NOT_FOUND: .*nowhere")


if __name__ == "__main__":
    unittest.main()
