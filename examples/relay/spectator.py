"""Joins a game of Chase at any time, and draws it. Off a terminal it prints each tick's checksum."""

import argparse
import itertools
import sys
from collections.abc import Iterator

from tactus.v1 import play_service_pb2 as pb

from game import Game
from relay import DEFAULT_SERVER, Relay, RelayError, inputs_of, join

CLEAR_SCREEN = "\x1b[H\x1b[J"


def follow(relay: Relay) -> Iterator[Game]:
    """Gives the game after each tick, but for those that ran before it came."""
    game = Game()
    welcome_tick = 0
    for message in relay.messages():
        match message:
            case pb.Welcome():
                welcome_tick = message.tick
            case pb.RelayState():
                game = Game.load(message.data)
                print(f"loaded the state of tick {message.tick}")
            case pb.RelayTicks():
                for tick in message.ticks:
                    game.step(inputs_of(tick))
                    if tick.tick > welcome_tick:
                        yield game


def show(game: Game) -> None:
    line = f"tick {game.tick}: checksum {game.checksum():016x}"
    print(f"{CLEAR_SCREEN}{line}\n{game.draw()}" if sys.stdout.isatty() else line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("world")
    parser.add_argument("--server", default=DEFAULT_SERVER, metavar="HOST:PORT")
    parser.add_argument("--ticks", type=int, help="leave after this many")
    flags = parser.parse_args()
    if flags.ticks is not None and flags.ticks < 1:
        parser.error("--ticks must be at least 1")
    try:
        with join(flags.server, flags.world) as relay:
            for game in itertools.islice(follow(relay), flags.ticks):
                show(game)
    except RelayError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
