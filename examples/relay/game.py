"""Chase: runners race for a coin on a grid. It uses only integers, and knows nothing of the network."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Self

WIDTH = 32
HEIGHT = 12
TICKS_PER_MOVE = 4
# Any other input stands still.
MOVES = {b"<": (-1, 0), b">": (1, 0), b"^": (0, -1), b"v": (0, 1)}


@dataclass
class Runner:
    player: int
    x: int
    y: int
    score: int = 0


@dataclass
class Game:
    """Everything that affects the future is a field, so `save` and `checksum` cover it."""

    tick: int = 0
    random: int = 1
    coin_x: int = WIDTH // 2
    coin_y: int = HEIGHT // 2
    runners: list[Runner] = field(default_factory=list)

    @classmethod
    def load(cls, data: bytes) -> Self:
        """No data is the start of the game."""
        if not data:
            return cls()
        fields = json.loads(data)
        return cls(**fields | {"runners": [Runner(**runner) for runner in fields["runners"]]})

    def save(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    def checksum(self) -> int:
        return int.from_bytes(hashlib.blake2b(self.save(), digest_size=8).digest())

    def find(self, player: int) -> Runner | None:
        return next((runner for runner in self.runners if runner.player == player), None)

    def step(self, inputs: Mapping[int, bytes]) -> None:
        """Runs one tick. The players are those who have an input, which is how they join and leave."""
        self.tick += 1
        self.runners = [
            self.find(player) or Runner(player, *self._random_cell()) for player in sorted(inputs)
        ]
        if self.tick % TICKS_PER_MOVE == 0:
            for runner in self.runners:
                self._move(runner, inputs[runner.player])

    def draw(self) -> str:
        rows = [["."] * WIDTH for _ in range(HEIGHT)]
        rows[self.coin_y][self.coin_x] = "$"
        for runner in self.runners:
            rows[runner.y][runner.x] = str(runner.player % 10)
        scores = [f"player {runner.player}: {runner.score}" for runner in self.runners]
        return "\n".join(["".join(row) for row in rows] + scores)

    def _move(self, runner: Runner, move: bytes) -> None:
        dx, dy = MOVES.get(move, (0, 0))
        runner.x = (runner.x + dx) % WIDTH
        runner.y = (runner.y + dy) % HEIGHT
        if (runner.x, runner.y) == (self.coin_x, self.coin_y):
            runner.score += 1
            self.coin_x, self.coin_y = self._random_cell()

    def _random_cell(self) -> tuple[int, int]:
        self.random = self.random * 48271 % (2**31 - 1)
        return self.random % WIDTH, self.random // WIDTH % HEIGHT
