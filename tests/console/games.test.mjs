// The football and the platformer, as a player meets them.
import assert from "node:assert/strict";
import { toJson } from "@bufbuild/protobuf";
import { EntitySchema } from "@tactus/client/api";
import { COLORS, consoleTest, findColor, sees, until } from "./browser.mjs";
import { hold } from "./players.mjs";
import { SlowLink } from "./slow_link.mjs";

const PHONE = { device: { viewport: { width: 390, height: 664 }, isMobile: true, hasTouch: true } };

/** With bots that stand still, and nobody between the ball and the red goal. A goal's call stays. */
async function penaltyScene(server) {
  return (await server.example("football"))
    .replace("      - type: Bot\n", "")
    .replace("Red, at: [5, 0]", "Red, at: [5, 8]")
    .replace("at: [15, 2]", "at: [15, 7]")
    .replace("rematch: true", "celebration: 1h");
}

/** The components of the first entity that has this one, as the server has them. */
async function firstWith(server, world, component) {
  const { entities } = await server.api.worlds.listEntities({
    parent: `worlds/${world}`,
    components: [component],
  });
  return entities[0] && toJson(EntitySchema, entities[0]).components;
}

const placeOf = async (server, world) => (await firstWith(server, world, "GhostOwner")).Position.fields.value;
const seesMode = (page, text) => sees(page.getByRole("region", { name: "Connection" }), text);

/** Puts thumbs on a phone's controls, each as its name and a tilt to the east. With none, all lift. */
async function touch(page, devtools, ...thumbs) {
  const touchPoints = [];
  for (const [id, [name, east]] of thumbs.entries()) {
    const { x, y, width } = await page.getByRole("application", { name }).boundingBox();
    touchPoints.push({ id, x: x + width * (0.5 + 0.4 * east), y: y + width / 2 });
  }
  await devtools.send("Input.dispatchTouchEvent", {
    type: thumbs.length > 0 ? "touchStart" : "touchEnd",
    touchPoints,
  });
}

consoleTest("two tabs play the football in rollback mode, and one scores", {}, async ({ server, open }) => {
  await server.create("cup", await penaltyScene(server));
  const one = await open();
  await one.getByRole("link", { name: "Play cup" }).click();
  await seesMode(one, "Player 1 · rollback mode");
  await sees(one.getByRole("region", { name: "Score" }), "0 Blue (you)");
  const two = await open("#/worlds/cup/play");
  await sees(two.getByRole("region", { name: "Score" }), "0 Red (you)");

  await hold(one, ["d", "Space"], () => two.getByText("Goal for Blue").isVisible());
  for (const page of [one, two]) await sees(page.getByRole("region", { name: "Score" }), "1 Blue");
  await seesMode(two, /[1-9]\d* rollback/);
  const { players, desyncCount } = await server.world("cup");
  assert.deepEqual([players.length, desyncCount], [2, 0n]);
});

for (const mode of ["rollback", "ghost"]) {
  consoleTest(
    `a ${mode} client's footballer moves before the server has the key`,
    {},
    async ({ server, open }) => {
      await server.create("cup", await penaltyScene(server));
      using link = await SlowLink.to(server, 100);
      const page = await open(`#/worlds/cup/play?mode=${mode}`, link.url);
      await seesMode(page, `${mode} mode`);
      const before = await until(() => findColor(page, COLORS.selected));
      link.holdRequests();
      await page.keyboard.down("w");
      await until(async () => (await findColor(page, COLORS.selected))?.y < before.y - 2);
      assert.deepEqual(await placeOf(server, "cup"), [-5, 0, 0]);
      link.release();
      await until(async () => (await placeOf(server, "cup"))[1] > 1);
      await page.close();
    },
  );
}

consoleTest("a scene that rules out rollback is played as a ghost", {}, async ({ server, open }) => {
  await server.create("cup", (await penaltyScene(server)).replace(/modes: .*/, "modes: [ghost]"));
  const page = await open("#/worlds/cup/play");
  await seesMode(page, "ghost mode");
  await hold(page, ["ArrowRight", "Space"], () => page.getByText("Goal for Blue").isVisible());
});

consoleTest("two thumbs score a goal on a phone", PHONE, async ({ server, open }) => {
  await server.create("cup", await penaltyScene(server));
  const page = await open("#/worlds/cup/play");
  await seesMode(page, "rollback mode");
  const devtools = await page.context().newCDPSession(page);
  await touch(page, devtools, ["Move", 1], ["Kick", 0]);
  const controls = async () => (await firstWith(server, "cup", "GhostOwner")).Intent.fields.controls;
  await until(async () => (await controls()).kick);
  await sees(page, "Goal for Blue");
  await touch(page, devtools);
  await until(async () => !(await controls()).kick);
});

/** Waits for the player's character to stand, and gives its place. */
async function landing(server) {
  await until(async () => (await firstWith(server, "level", "GhostOwner"))?.Character.fields.grounded);
  return placeOf(server, "level");
}

consoleTest("the platformer runs and jumps in rollback mode", {}, async ({ server, open }) => {
  await server.create("level", await server.example("platformer"));
  const page = await open("#/worlds/level/play");
  await seesMode(page, "Player 1 · rollback mode");
  await sees(page, "Jump");
  for (const key of ["Space", "w"]) {
    const [, y] = await landing(server);
    await hold(page, [key], async () => (await placeOf(server, "level"))[1] > y + 0.5);
  }
  const [x] = await landing(server);
  await hold(page, ["d"], async () => (await placeOf(server, "level"))[0] > x + 1);
  assert.ok(await findColor(page, COLORS.obstacle), "the level is drawn");
  assert.equal((await server.world("level")).desyncCount, 0n);
});

consoleTest("a thumb jumps on a phone", PHONE, async ({ server, open }) => {
  await server.create("level", await server.example("platformer"));
  const page = await open("#/worlds/level/play");
  const [, y] = await landing(server);
  await touch(page, await page.context().newCDPSession(page), ["Jump", 0]);
  await until(async () => (await placeOf(server, "level"))[1] > y + 0.5);
});
