// These mostly wait, so they run side by side, in a target of their own.
import assert from "node:assert/strict";
import { describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { consoleTest, sees } from "./browser.mjs";
import { duelScene, markSeat, seesSeat } from "./players.mjs";

/** Small pictures are cheap to draw. */
const device = { viewport: { width: 640, height: 560 } };

describe("players keep their numbers, bodies and scores", { concurrency: true }, () => {
  // The second is longer than a running server holds a seat.
  for (const [seconds, signal] of [
    [10, "SIGTERM"],
    [35, "SIGKILL"],
  ]) {
    consoleTest(
      `through ${signal} and ${seconds} s with no server`,
      { device, refusals: /./ },
      async ({ server, open }) => {
        await server.create("duel", await duelScene(server));
        const players = [];
        for (const player of [1, 2]) {
          const page = await open("#/worlds/duel/play");
          await seesSeat(page, `Player ${player}`);
          players.push({ page, assertKept: await markSeat(server, "duel", player, 3 + player) });
        }
        await server.stop(signal);
        await Promise.all([sleep(seconds * 1000), ...players.map(({ page }) => sees(page, "Reconnecting"))]);
        await server.resume();
        await Promise.all(players.map(({ page, assertKept }) => assertKept(page)));
        assert.deepEqual(
          (await server.world("duel")).players.map(({ player }) => player),
          [1n, 2n],
        );
      },
    );
  }
});
