"""Runs the example as a user would, against a real server."""

import json
import os
import subprocess
import tempfile
import unittest

TACTUS = os.path.abspath(os.environ["TACTUS"])


class FollowTest(unittest.TestCase):
    def setUp(self):
        data = self.enterContext(tempfile.TemporaryDirectory())
        ports = ["--listen=127.0.0.1:0", "--metrics=off", "--web=off"]
        server = self.start(TACTUS, "serve", "--json", *ports, f"--data={data}")
        self.server_flag = "--server=" + json.loads(server.stdout.readline())["address"]
        self.tactus("world", "create", "flock", "examples/scenes/flock.yaml", "--paused")

    def start(self, *command, **options):
        process = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options))
        self.addCleanup(process.terminate)
        return process

    def tactus(self, *arguments):
        return json.loads(subprocess.check_output([TACTUS, "--json", self.server_flag, *arguments]))

    def follow(self, *arguments):
        return self.start("examples/python/run.sh", self.server_flag, *arguments, stderr=subprocess.PIPE)

    def position_of(self, entity):
        return self.tactus("entity", "get", "flock", entity)["components"]["Position"]["value"][:2]

    def expect_position(self, example, tick, entity):
        line = next(line for line in example.stdout if line.startswith(f"tick {tick}:"))
        for printed, true in zip(line.split(" at ")[1].split(","), self.position_of(entity), strict=True):
            self.assertAlmostEqual(float(printed), true, delta=0.01)

    def test_it_marks_the_nearest_entity_and_follows_it_until_it_is_gone(self):
        example = self.follow("flock", "--player=7", "--near", *map(str, self.position_of("42")))
        self.assertEqual(example.stdout.readline(), "player 7 follows entity 42, of 10000\n")
        [marker] = self.tactus("marker", "list", "flock")
        self.assertEqual((marker["player"], marker["target"], marker["kind"]), (7, 42, "followed"))

        self.expect_position(example, 0, "42")
        self.tactus("world", "step", "flock", "30")
        self.expect_position(example, 30, "42")

        self.tactus("entity", "despawn", "flock", "42")
        self.assertEqual(example.wait(), 1)
        self.assertIn("tick 30: there is nothing to follow", example.stderr.read())

    def test_it_stops_after_a_count(self):
        self.tactus("world", "resume", "flock")
        example = self.follow("flock", "--count=2")
        self.assertRegex(example.stdout.read(), r"\Aplayer 1 follows .*\n(tick \d+: at .*\n){2}\Z")
        self.assertEqual(example.wait(), 0)

    def test_a_refusal_names_its_cause(self):
        example = self.follow("nowhere")
        self.assertIn("NOT_FOUND: world 'nowhere' does not exist", example.stderr.read())
        self.assertEqual(example.wait(), 1)


if __name__ == "__main__":
    unittest.main()
