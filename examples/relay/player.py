"""Plays Chase in a relay world: it sends inputs and checksums, and uploads its state when asked."""

import argparse
import sys

from tactus.v1 import play_service_pb2 as pb

from game import Game
from relay import DEFAULT_SERVER, Relay, RelayError, inputs_of, join

# An input is for the tick this far after the last confirmed one. It must cover the round trip.
INPUT_DELAY = 3
# Every player must use the same ticks.
CHECKSUM_INTERVAL = 15


class Player:
    def __init__(self, relay: Relay, number: int, *, cheats: bool):
        self._relay = relay
        self._number = number
        self._cheats = cheats
        self._game = Game()
        # The world's tick at the last Welcome. Until the game is past it, it is catching up.
        self._welcome_tick = 0
        self._owes_state = False

    def play(self) -> None:
        for message in self._relay.messages():
            match message:
                case pb.Welcome():
                    self._welcome_tick = message.tick
                case pb.RelayState():
                    self._game = Game.load(message.data)
                    print(f"loaded the state of tick {message.tick}")
                    self._send_input()
                case pb.RelayTicks():
                    for tick in message.ticks:
                        self._run(tick)
                    self._send_input()
                case pb.RelayStateRequest():
                    self._owes_state = True
                case pb.RelayDesync():
                    verdict = (
                        f"the majority has {message.majority:016x}"
                        if message.HasField("majority")
                        else "no majority"
                    )
                    print(f"desync at tick {message.tick}: {verdict}")
            self._upload_if_owed()

    def _run(self, tick: pb.RelayTick) -> None:
        self._game.step(inputs_of(tick))
        if tick.tick <= self._welcome_tick or tick.tick % CHECKSUM_INTERVAL != 0:
            return
        if self._cheats and (runner := self._game.find(self._number)):
            runner.score += 100
            self._cheats = False
        checksum = self._game.checksum()
        self._relay.send_checksum(tick.tick, checksum)
        print(f"tick {tick.tick}: checksum {checksum:016x}")

    def _send_input(self) -> None:
        self._relay.send_input(max(self._game.tick, self._welcome_tick) + INPUT_DELAY, self._choose_move())

    def _choose_move(self) -> bytes:
        game = self._game
        runner = game.find(self._number)
        if runner is None:
            return b""
        if runner.x != game.coin_x:
            return b"<" if game.coin_x < runner.x else b">"
        return b"^" if game.coin_y < runner.y else b"v"

    def _upload_if_owed(self) -> None:
        if self._owes_state and self._game.tick >= self._welcome_tick:
            self._owes_state = False
            self._relay.upload_state(self._game.tick, self._game.save())
            print(f"uploaded the state of tick {self._game.tick}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("world")
    parser.add_argument("--server", default=DEFAULT_SERVER, metavar="HOST:PORT")
    parser.add_argument("--player", type=int, required=True, help="the seat to take")
    parser.add_argument(
        "--cheat", action="store_true", help="take 100 points once, to be caught and repaired"
    )
    flags = parser.parse_args()
    try:
        with join(flags.server, flags.world, flags.player) as relay:
            Player(relay, flags.player, cheats=flags.cheat).play()
    except RelayError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
