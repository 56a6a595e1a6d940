import assert from "node:assert/strict";
import { button, COLORS, confirm, consoleTest, findColor, sees, until } from "./browser.mjs";
import { POND } from "./scenes.mjs";

const duckX = async (page) => (await until(() => findColor(page, COLORS.first))).x;
const seesTick = (page, tick) => sees(page.getByRole("timer"), new RegExp(`^Tick ${tick}$`));

consoleTest("a world steps, and is saved and restored", {}, async ({ server, open }) => {
  await server.create("pond", POND, true);
  const page = await open("#/worlds/pond");
  const start = await duckX(page);
  await button(page, "Step").click();
  await seesTick(page, 1);
  const { hash } = await server.world("pond");

  await button(page, "Save").click();
  await confirm(page, "Save", "early");
  await server.step("pond", 300);
  await seesTick(page, 301);
  await until(async () => (await duckX(page)) > start + 40);

  await button(page, "Restore early").click();
  await confirm(page, "Restore");
  await seesTick(page, 1);
  await until(async () => (await duckX(page)) < start + 2);
  assert.equal((await server.world("pond")).hash, hash);

  await button(page, "Delete early").click();
  await confirm(page, "Delete");
  await sees(page, "No saves yet");
});

consoleTest("the timeline shows an earlier tick, and forks it", {}, async ({ server, open }) => {
  await server.create("pond", POND, true);
  const { hash } = await server.step("pond", 150);
  const page = await open("#/worlds/pond?entity=1");
  await sees(page, "-25, 10, 0");
  const then = await duckX(page);
  await server.step("pond", 450);
  await seesTick(page, 600);
  await until(async () => (await duckX(page)) > then + 60);

  await page.getByRole("slider", { name: "Timeline" }).fill("121");
  await page.keyboard.press("]");
  await seesTick(page, 151);
  await page.keyboard.press(",");
  await sees(page, "The world at tick 150");
  await until(async () => Math.abs((await duckX(page)) - then) < 1);
  await sees(page, /^-2(5|4\.9\d+|5\.0\d+), 10, 0$/);
  await page.waitForURL(/\?entity=1&tick=150$/);
  assert.deepEqual(await server.worldNames(), ["pond"], "looking makes no world");

  await page.reload();
  await sees(page, "The world at tick 150");
  await button(page, "Fork from here").click();
  await confirm(page, "Fork", "other");
  await page.getByRole("heading", { name: "other", exact: true }).waitFor();
  await seesTick(page, 150);
  await sees(page, hash);
  assert.equal((await server.world("pond")).tick, 600n);
});

consoleTest(
  "a link to a tick that is not retained says so",
  { refusals: /GetPastSnapshot/ },
  async ({ server, open }) => {
    await server.create("pond", POND, true);
    const page = await open("#/worlds/pond?tick=999");
    await sees(page.locator(".banner.bad"), /999/);
    await button(page, "Back to now").click();
    await seesTick(page, 0);
  },
);
