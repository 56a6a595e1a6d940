import assert from "node:assert/strict";
import { COLORS, consoleTest, findColor, sees, until } from "./browser.mjs";
import { bodyOf, duelScene, hold, markSeat, placeOf, scoreOf, seesSeat } from "./players.mjs";
import { POND } from "./scenes.mjs";
import { SlowLink } from "./slow_link.mjs";

consoleTest("a player joins the arena's bots", {}, async ({ server, open }) => {
  await server.create("arena", await server.example("arena"));
  const page = await open();
  await page.getByRole("link", { name: "Play arena" }).click();
  await seesSeat(page, "Player 1");
  for (const name of ["Player 1", "Veteran", "Rookie"])
    await sees(page.getByRole("table", { name: "Scores" }), name);
  await sees(page, "took out");
});

consoleTest("two tabs play the arena, see each other and fight", {}, async ({ server, open }) => {
  // Every step ends in a state that lasts: at a wall, in range of each other, and down for good.
  await server.create("duel", (await duelScene(server)).replace("respawn_delay: 3s", "respawn_delay: 1h"));
  const one = await open("#/worlds/duel/play");
  await seesSeat(one, "Player 1");
  const two = await open("#/worlds/duel/play");
  await seesSeat(two, "Player 2");

  const isAt = async (player, x, y) => {
    const [atX, atY] = await placeOf(server, "duel", player);
    return Math.hypot(atX - x, atY - y) < 0.3;
  };
  await Promise.all([
    hold(one, ["a", "s"], () => isAt(1, -6, -6)),
    hold(two, ["d", "s"], () => isAt(2, 6, -6)),
  ]);
  const isDrawnAt = async (page, color, side) => {
    const seen = await findColor(page, color);
    return seen?.y > 0.75 * seen?.height && side * (seen.x / seen.width - 0.5) > 0.3;
  };
  await until(() => isDrawnAt(one, COLORS.playerTwo, 1));
  await until(() => isDrawnAt(two, COLORS.playerOne, -1));

  await hold(one, ["ArrowRight"], () => two.getByText("You are down").isVisible());
  for (const page of [one, two]) {
    // A page shows its own fighter a little sooner than the other.
    await until(async () => (await scoreOf(page, "Player 1"))[1] === "1");
    await until(async () => (await scoreOf(page, "Player 2"))[2] === "1");
    assert.deepEqual((await scoreOf(page, "Player 2")).slice(1), ["0", "1", "0"]);
  }

  await two.keyboard.press("Escape");
  await one.getByRole("row", { name: "Player 2" }).waitFor({ state: "detached" });
});

consoleTest("a scene with a PlayerSpawn is playable with no code", {}, async ({ server, open }) => {
  await server.create("park", await server.example("playground"));
  const page = await open("#/worlds/park");
  await page.getByRole("link", { name: "Play", exact: true }).click();
  await sees(page, "Move");
  const north = async () => (await placeOf(server, "park", 1))[1];
  const start = await north();
  await hold(page, ["ArrowUp"], async () => (await north()) > start + 2);
  await until(async () => (await bodyOf(server, "park", 1)).Velocity.fields.value[1] === 0);
});

consoleTest("a world with nothing to play gets its seat back", {}, async ({ server, open }) => {
  await server.create("pond", POND, true);
  const page = await open("#/worlds/pond/play");
  await sees(page, "There is nothing to play here");
  await until(async () => (await server.world("pond")).players.length === 0);
});

/** Counts the flashes of shots, as runs of frames that have one. */
function countFlashes() {
  const { prototype } = CanvasRenderingContext2D;
  const { fill, fillRect } = prototype;
  let [frame, lastFlash] = [0, -2];
  globalThis.flashes = 0;
  prototype.fillRect = function (...sides) {
    if (this.fillStyle === "#090b0f") frame++;
    fillRect.apply(this, sides);
  };
  prototype.fill = function (...rest) {
    if (this.fillStyle === "#fff3d6") {
      if (lastFlash < frame - 1) globalThis.flashes++;
      lastFlash = frame;
    }
    fill.apply(this, rest);
  };
}

consoleTest(
  "a key press shows before the server has it, and a shot flashes once",
  {},
  async ({ server, open }) => {
    await server.create("duel", (await duelScene(server)).replaceAll(/cooldown: .*/g, "cooldown: 1h"));
    await server.create("park", await server.example("playground"));
    using link = await SlowLink.to(server, 150);
    const page = await open("#/worlds/park/play", link.url);
    const answersAtOnce = async (world, color) => {
      const before = await until(() => findColor(page, color));
      const place = await placeOf(server, world, 1);
      link.holdRequests();
      await page.keyboard.down("d");
      await until(async () => (await findColor(page, color))?.x > before.x + 5);
      assert.deepEqual(await placeOf(server, world, 1), place);
      link.release();
      await until(async () => (await placeOf(server, world, 1))[0] > place[0]);
      await page.keyboard.up("d");
    };
    await sees(page, "Move");
    await answersAtOnce("park", COLORS.selected);

    await page.goto(`${link.url}/#/worlds/duel/play`);
    await seesSeat(page, "Player 1");
    await page.evaluate(countFlashes);
    await answersAtOnce("duel", COLORS.selected);
    const readyAt = async () => (await bodyOf(server, "duel", 1)).Armed.fields.ready_at;
    const loaded = await readyAt();
    await hold(page, ["ArrowUp"], async () => (await readyAt()) !== loaded);
    // Once the page shows what the server did next, it has had the shot's confirmation too.
    await (await markSeat(server, "duel", 1, 3))(page);
    assert.equal(await page.evaluate(() => globalThis.flashes), 1);
    await page.close();
  },
);
