"""Watches a world, marks the entity that is nearest to a point, and prints where it goes."""

import argparse
import math
import sys
from collections.abc import Iterable, Iterator

import grpc
from google.protobuf.json_format import MessageToDict
from tactus.v1.marker_service_pb2 import Marker, SetMarkerRequest
from tactus.v1.marker_service_pb2_grpc import MarkerServiceStub
from tactus.v1.play_service_pb2 import StreamSnapshotsRequest
from tactus.v1.play_service_pb2_grpc import PlayServiceStub
from tactus.v1.resources_pb2 import Snapshot

# x and y, by entity id.
Positions = dict[int, tuple[float, float]]


def track(snapshots: Iterable[Snapshot]) -> Iterator[tuple[int, Positions]]:
    """Gives the tick and every position after each snapshot, which holds only what has changed."""
    positions: Positions = {}
    continued = False
    for snapshot in snapshots:
        if snapshot.full and not continued:
            positions.clear()
        for gone in [*snapshot.despawned, *snapshot.left_view]:
            positions.pop(gone, None)
        for ghost in snapshot.ghosts:
            if "Position" in ghost.removed_components:
                positions.pop(ghost.id, None)
            if "Position" in ghost.components:
                fields = MessageToDict(ghost.components["Position"].fields)
                x, y, _ = fields["value"]
                positions[ghost.id] = (x, y)
        # A large snapshot comes in several messages.
        continued = snapshot.more
        if not continued:
            yield snapshot.tick, positions


def follow(channel: grpc.Channel, world: str, player: int, point: list[float], count: int) -> None:
    request = StreamSnapshotsRequest(name=world, max_rate=5, max_snapshots=count)
    target = None
    for tick, positions in track(PlayServiceStub(channel).StreamSnapshots(request)):
        if target is None and positions:
            _, target = min((math.dist(position, point), entity) for entity, position in positions.items())
            marker: Marker = MarkerServiceStub(channel).SetMarker(
                SetMarkerRequest(parent=world, player=player, kind=Marker.KIND_FOLLOWED, target=target),
                timeout=30,
            )
            print(f"player {marker.player} follows entity {marker.target}, of {len(positions)}")
        if target not in positions:
            sys.exit(f"tick {tick}: there is nothing to follow")
        x, y = positions[target]
        print(f"tick {tick}: at {x:.3f}, {y:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("world")
    parser.add_argument("--server", default="127.0.0.1:7420", metavar="HOST:PORT")
    parser.add_argument("--player", type=int, default=1, help="whose marker it is")
    parser.add_argument("--near", type=float, nargs=2, default=[0, 0], metavar=("X", "Y"))
    parser.add_argument("--count", type=int, default=0, help="stop after this many snapshots")
    flags = parser.parse_args()
    try:
        with grpc.insecure_channel(flags.server) as channel:
            follow(channel, f"worlds/{flags.world}", flags.player, flags.near, flags.count)
    except grpc.RpcError as error:
        sys.exit(f"{error.code().name}: {error.details()}")
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
