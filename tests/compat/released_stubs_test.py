"""Stubs that are generated from the API of release 1 play on today's server."""

import importlib
import queue
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import grpc
from google.protobuf.json_format import MessageToDict
from support import PATIENCE, Server, given

FILES = ["resources", "play_service", "world_service", "marker_service", "save_service"]


class ReleasedStubsTest(unittest.TestCase):
    def setUp(self):
        stubs = self.enterContext(tempfile.TemporaryDirectory())
        protoc = [
            sys.executable,
            "-m",
            "grpc_tools.protoc",
            "--descriptor_set_in=tests/compat/release1/api.binpb",
        ]
        outputs = [f"--python_out={stubs}", f"--grpc_python_out={stubs}"]
        subprocess.run([*protoc, *outputs, *(f"tactus/v1/{file}.proto" for file in FILES)], check=True)
        sys.path.insert(0, stubs)
        server = self.enterContext(Server(given("TACTUS"), data=f"{stubs}/data"))
        self.channel = self.enterContext(grpc.insecure_channel(server.addresses["address"]))

    def service(self, name):
        """Gives its messages and its stub."""
        stub = getattr(
            importlib.import_module(f"tactus.v1.{name}_service_pb2_grpc"), f"{name.title()}ServiceStub"
        )
        return importlib.import_module(f"tactus.v1.{name}_service_pb2"), stub(self.channel)

    def test_a_player_moves_and_marks_and_an_admin_saves_and_restores(self):
        world, worlds = self.service("world")
        scene = Path("tests/compat/teams.yaml").read_text()
        name = worlds.CreateWorld(world.CreateWorldRequest(world_id="teams", scene=scene)).name

        play, players = self.service("play")
        requests = queue.SimpleQueue()
        self.addCleanup(requests.put, None)
        requests.put(play.PlayRequest(hello={"world": name, "player": 1, "team": 0}))
        requests.put(play.PlayRequest(input={"fields": {"move": [1, 0]}}))
        requests.put(play.PlayRequest(command={"sequence": 1, "type": "SetMarker", "fields": {"target": 2}}))
        outcome, running = None, False
        for response in players.Play(iter(requests.get, None), timeout=PATIENCE):
            if response.HasField("outcome"):
                outcome = response.outcome
            if response.HasField("snapshot"):
                requests.put(play.PlayRequest(acknowledge=response.snapshot.sequence))
                velocities = [ghost.components["Velocity"] for ghost in response.snapshot.plain.ghosts]
                running |= {"value": [8, 0, 0]} in [MessageToDict(velocity.fields) for velocity in velocities]
            if outcome and running:
                break
        self.assertEqual((outcome.sequence, outcome.code), (1, 0))

        marker, markers = self.service("marker")
        [marked] = markers.QueryMarkers(marker.QueryMarkersRequest(parent=name, player=1)).markers
        self.assertEqual(marked.target, 2)

        save, saves = self.service("save")
        kept = saves.CreateSave(save.CreateSaveRequest(parent=name, save_id="first"))
        self.assertEqual(saves.RestoreSave(save.RestoreSaveRequest(name=kept.name)).epoch, 2)


if __name__ == "__main__":
    unittest.main()
