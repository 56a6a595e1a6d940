"""One Play stream to a relay world. It suits any game."""

import queue
from collections.abc import Iterator
from contextlib import contextmanager

import grpc
from tactus.v1 import play_service_pb2 as pb
from tactus.v1.play_service_pb2_grpc import PlayServiceStub
from tactus.v1.resources_pb2 import CLIENT_MODE_RELAY

DEFAULT_SERVER = "127.0.0.1:7420"
# A whole message can have 64 KiB.
UPLOAD_PART_BYTES = 60 * 1024

type Message = pb.Welcome | pb.RelayState | pb.RelayTicks | pb.RelayStateRequest | pb.RelayDesync


class RelayError(Exception):
    """The server refused the client, or the stream broke."""


class Relay:
    def __init__(
        self, requests: queue.SimpleQueue[pb.PlayRequest | None], responses: Iterator[pb.PlayResponse]
    ):
        self._requests = requests
        self._responses = responses
        # Names the world's history. The server drops what was meant for another, as after a restore.
        self._epoch = 0

    def messages(self) -> Iterator[Message]:
        """Waits for each message of the server. A state comes whole."""
        parts: list[bytes] = []
        for response in self._responses:
            match response.WhichOneof("message"):
                case "welcome":
                    self._epoch = response.welcome.epoch
                    parts.clear()
                    yield response.welcome
                case "relay_state":
                    parts.append(response.relay_state.data)
                    if not response.relay_state.more:
                        yield pb.RelayState(tick=response.relay_state.tick, data=b"".join(parts))
                case "relay_ticks":
                    yield response.relay_ticks
                case "relay_state_request":
                    yield response.relay_state_request
                case "relay_desync":
                    yield response.relay_desync

    def send_input(self, tick: int, data: bytes) -> None:
        """It stands from that tick until the next input, and says that none will come for an earlier one."""
        self._requests.put(pb.PlayRequest(input=pb.Input(epoch=self._epoch, tick=tick, opaque=data)))

    def send_checksum(self, tick: int, value: int) -> None:
        self._requests.put(pb.PlayRequest(checksum=pb.Checksum(epoch=self._epoch, tick=tick, value=value)))

    def upload_state(self, tick: int, data: bytes) -> None:
        for start in range(0, max(len(data), 1), UPLOAD_PART_BYTES):
            end = start + UPLOAD_PART_BYTES
            part = pb.RelayState(epoch=self._epoch, tick=tick, data=data[start:end], more=end < len(data))
            self._requests.put(pb.PlayRequest(relay_state=part))


@contextmanager
def join(server: str, world: str, player: int | None = None) -> Iterator[Relay]:
    """Takes the player's seat, or watches, until the block ends."""
    requests = queue.SimpleQueue[pb.PlayRequest | None]()
    requests.put(
        pb.PlayRequest(hello=pb.Hello(world=f"worlds/{world}", player=player, mode=CLIENT_MODE_RELAY))
    )
    with grpc.insecure_channel(server, options=[("grpc.enable_http_proxy", 0)]) as channel:
        try:
            yield Relay(requests, PlayServiceStub(channel).Play(iter(requests.get, None)))
        except grpc.RpcError as error:
            raise RelayError(f"{error.code().name}: {error.details()}") from error
        finally:
            requests.put(None)


def inputs_of(tick: pb.RelayTick) -> dict[int, bytes]:
    return {given.player: given.data for given in tick.inputs}
