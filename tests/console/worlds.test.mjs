import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { button, COLORS, confirm, consoleTest, findColor, sees, until } from "./browser.mjs";
import { HOSTILE, POND } from "./scenes.mjs";

const heading = (page, name) => page.getByRole("heading", { name, exact: true });

consoleTest(
  "a world is made from an example, deleted, and brought back from a save",
  { refusals: /tactus\.v1\./ },
  async ({ server, open }) => {
    const page = await open();
    await sees(page, "No worlds yet");
    await page.getByRole("link", { name: "New world" }).click();
    await page.getByRole("link", { name: /^predators/ }).click();
    await until(async () => (await page.getByLabel("Name").inputValue()) === "predators");
    await button(page, "Create world").click();
    await sees(page.getByRole("region", { name: "Legend" }), "Wolf");

    await button(page, "Delete").click();
    await confirm(page, "Cancel");
    assert.deepEqual(await server.worldNames(), ["predators"]);
    for (const saveId of ["dawn", "dusk"])
      await server.api.saves.createSave({ parent: "worlds/predators", saveId });
    await button(page, "Delete").click();
    await confirm(page, "Delete");
    await sees(page, "No worlds yet");
    assert.deepEqual(await server.worldNames(), []);
    await page.getByRole("link", { name: "predators 2 saves" }).click();
    await sees(page, "There is no world called predators");
    await button(page, "Delete dawn").click();
    await confirm(page, "Delete");
    await button(page, "Restore dusk").click();
    await confirm(page, "Restore");
    await sees(page.getByRole("region", { name: "Legend" }), "Wolf");
  },
);

consoleTest(
  "a scene's errors show by line until it is right",
  { refusals: /40[09].*CreateWorld/ },
  async ({ server, open }) => {
    await server.create("taken", "");
    const page = await open("#/new");
    const editor = page.getByLabel("Scene");
    await editor.fill(POND.replace("Velocity", "Velocty").replace("shape: box", "shape: blob"));
    await page.getByLabel("Name").fill("taken");
    await button(page, "Create world").click();
    await sees(page, "The scene has 2 errors");
    await sees(page.getByRole("listitem"), "did you mean 'Velocity'?");
    const marks = () => page.locator(".faulty .editor-number").allTextContents();
    assert.deepEqual(await marks(), ["8", "15"]);
    await button(page, "Line 15").click();
    assert.match(await editor.evaluate((area) => area.value.slice(area.selectionStart)), /^blob/);

    // Marks move with their lines, and go with them.
    const edit = async (from, to) => editor.fill((await editor.inputValue()).replace(from, to));
    await edit(/^.*Radius.*\n/m, "");
    assert.deepEqual(await marks(), ["8", "14"]);
    await edit(/^/, "# Two\n# lines\n");
    assert.deepEqual(await marks(), ["10", "16"]);
    await edit(/^.*Velocty.*\n/m, "");
    assert.deepEqual(await marks(), ["15"]);

    await editor.fill(POND);
    await page.reload();
    assert.equal(await editor.inputValue(), POND);
    await editor.press("Control+Enter");
    await sees(page, "World 'taken' already exists");
    await page.getByLabel("Name").fill("pond");
    await page.getByLabel("Start paused").check();
    await button(page, "Create world").click();
    await heading(page, "pond").waitFor();
    await sees(page, "Paused");
    assert.equal((await server.world("pond")).entityCount, 2n);
  },
);

consoleTest("users' text stays text", { refusals: /400.*CreateWorld/ }, async ({ server, open }) => {
  const text = JSON.stringify(HOSTILE);
  const assertPlain = async () => assert.equal(await page.locator("main img, #injected").count(), 0);
  const page = await open("#/new");
  await page.getByLabel("Scene").fill(`spawn: [{prototype: ${text}}]`);
  await page.getByLabel("Name").fill("odd");
  await button(page, "Create world").click();
  await sees(page.getByRole("listitem"), HOSTILE);
  await assertPlain();

  await server.create(
    "odd",
    `prototypes:
  - {type: entity, id: ${text}, name: "</h2><script>alert(2)</script>", components: [{type: Position}, {type: Ghost}]}
  - {type: entity, id: __proto__, components: [{type: Position}, {type: Ghost}, {type: Spawner, prototype: ${text}, interval: 1h}]}
spawn: [{prototype: ${text}}, {prototype: __proto__, at: [5, 5]}]`,
  );
  await page.goto(`${server.url}/#/worlds/odd?entity=1`);
  await sees(page.getByRole("region", { name: "Legend" }), HOSTILE);
  await sees(page.getByRole("region", { name: "Legend" }), "__proto__");
  await heading(page, "</h2><script>alert(2)</script>").waitFor();
  await page.keyboard.press("n");
  await sees(page.getByRole("tabpanel"), HOSTILE);
  await assertPlain();

  await page.goto(`${server.url}/#/worlds/${HOSTILE}`);
  await sees(page, "There is no such page");
  await assertPlain();
});

consoleTest("a match that has ended says so", {}, async ({ server, open }) => {
  await server.create("brief", `${POND}play: {time_limit: 100ms}`);
  const page = await open("#/worlds/brief");
  await sees(page, "The match is over. Nobody won");
  assert.ok(await button(page, "Pause").isDisabled());
  await until(() => findColor(page, COLORS.first));
});

consoleTest(
  "a lost server is found again, and a failed world restored",
  { refusals: /./ },
  async ({ server, open }) => {
    const save = (saveId) => server.api.saves.createSave({ parent: "worlds/pond", saveId });
    await server.create("pond", POND, true);
    await save("start");
    await server.step("pond", 10);
    await save("abandoned");
    await server.api.saves.restoreSave({ name: "worlds/pond/saves/start" });
    await server.step("pond", 20);
    await save("good");
    await server.api.worlds.resumeWorld({ name: "worlds/pond" });
    await server.create("doomed", "", true);
    const other = await open("#/worlds/doomed");
    await sees(other, "Paused");
    await server.api.worlds.deleteWorld({ name: "worlds/doomed" });
    await sees(other, "There is no world called doomed");
    const page = await open("#/worlds/pond");
    await until(() => findColor(page, COLORS.first));

    await server.stop("SIGKILL");
    await sees(page, "The connection is lost");
    await sees(page, "Server unreachable");
    await sees(page.locator(".world-head"), "Unreachable");
    await other.waitForEvent("requestfailed", (request) => request.url().endsWith("GetWorld"));
    await sees(other, "Server unreachable");
    assert.ok(await other.getByText("There is no world called doomed").isVisible());
    await other.close();

    await server.resume();
    await page.getByText("The connection is lost").waitFor({ state: "detached" });
    // The crash has begun an epoch, whose timeline has the one save that was made since the restore.
    await until(async () => (await page.locator("dt:text-is('Epoch') + dd").textContent()) === "3");
    await until(async () => (await page.locator(".track-save").count()) === 1);
    const { x } = await findColor(page, COLORS.first);
    await until(async () => Math.abs((await findColor(page, COLORS.first)).x - x) > 3);

    await server.stop();
    const database = new DatabaseSync(join(server.folder, "data/tactus.db"));
    database.exec("DELETE FROM checkpoints");
    database.close();
    await server.resume();
    await sees(page, "This world has failed");
    await sees(page.getByRole("alert"), /checkpoint/);

    await page.getByRole("tab", { name: "Saves" }).click();
    await button(page, "Restore good").click();
    await confirm(page, "Restore");
    await sees(page, "Paused");
    await page.locator(".stage .notice").waitFor({ state: "detached" });
  },
);
