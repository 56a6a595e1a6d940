import assert from "node:assert/strict";
import { World_State } from "@tactus/client/api";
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
  "a past tick that does not load shows nothing of the present, and is tried again",
  { refusals: /GetPastSnapshot/ },
  async ({ server, open }) => {
    await server.create("pond", POND, true);
    const { hash } = await server.step("pond", 10);
    const page = await open("#/worlds/pond?entity=1");
    await sees(page, "Duck");
    await duckX(page);
    await page.goto(`${server.url}/#/worlds/pond?entity=1&tick=30`);
    await sees(page.locator(".banner.bad"), /30/);
    await sees(page, "Entity 1 cannot be shown");
    await until(async () => !(await findColor(page, COLORS.first)));
    await page.getByRole("tab", { name: "World" }).click();
    const state = page.getByRole("region", { name: "State" });
    assert.deepEqual(await state.getByRole("definition").allTextContents(), ["30", "–", "–"]);

    await server.step("pond", 50);
    await button(page, "Try again").click();
    await sees(page, "The world at tick 30");

    // After an outage it asks again by itself.
    await page.route(/GetPastSnapshot/, (route) => route.abort(), { times: 1 });
    const timeline = page.getByRole("slider", { name: "Timeline" });
    await until(async () => (await timeline.getAttribute("max")) === "60");
    await timeline.fill("10");
    await sees(state, hash);
    await button(page, "Back to now").click();
    await seesTick(page, 60);
  },
);

consoleTest(
  "keys and dialogs do only what was meant",
  { refusals: /409.*CreateSave|ERR_FAILED.*StepWorld/ },
  async ({ server, open }) => {
    await server.create("pond", POND, true);
    await server.step("pond", 50);
    await server.api.saves.createSave({ parent: "worlds/pond", saveId: "taken" });
    const page = await open("#/worlds/pond");
    const dialog = page.getByRole("dialog");
    const calls = [];
    page.on("request", (request) => calls.push(request.url().split("/").at(-1)));

    // Keys stay in a dialog that has been refused, wherever the focus is.
    await button(page, "Save").click();
    await dialog.getByLabel("Name").fill("taken");
    await button(dialog, "Save").click();
    await sees(dialog, "already has a save");
    await page.keyboard.type("a b");
    assert.match(await dialog.getByLabel("Name").inputValue(), /a b$/);
    await dialog.getByLabel("Name").blur();
    await page.keyboard.type(" .");
    await confirm(page, "Cancel");

    // A step whose answers are all lost is made once, however often it is asked for.
    const loseAnswer = async (route) => {
      await route.fetch();
      await route.abort();
    };
    await page.route(/StepWorld/, loseAnswer, { times: 4 });
    await button(page, "Step").click();
    await sees(page.locator(".toast"), "The server cannot be reached");
    await button(page, "Step").click();
    await page.waitForResponse(/StepWorld/);
    assert.equal((await server.world("pond")).tick, 51n);
    assert.ok(!calls.includes("ResumeWorld"));

    // Space is the shortcut after a click, and presses a button that the keyboard has reached.
    await page.keyboard.press(" ");
    await until(async () => (await server.world("pond")).state === World_State.RUNNING);
    await button(page, "Save").click();
    await confirm(page, "Cancel");
    await button(page, "Pause").waitFor();
    await page.keyboard.press(" ");
    await until(async () => (await server.world("pond")).state === World_State.PAUSED);
    await button(page, "Keys").press(" ");
    await confirm(page, "Close");

    // A dialog does not act on a history that has taken the place of its own.
    await page.getByRole("slider", { name: "Timeline" }).fill("20");
    await button(page, "Fork from here").click();
    await server.api.saves.restoreSave({ name: "worlds/pond/saves/taken" });
    await seesTick(page, 50);
    await sees(dialog, "Fork pond at tick 20");
    await button(dialog, "Fork").click();
    await sees(dialog, "has been restored");
    assert.deepEqual(await server.worldNames(), ["pond"]);
  },
);
