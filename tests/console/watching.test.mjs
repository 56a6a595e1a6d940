import assert from "node:assert/strict";
import { button, COLORS, consoleTest, findColor, sees, until } from "./browser.mjs";
import { POND } from "./scenes.mjs";

const findDuck = (page) => until(() => findColor(page, COLORS.first));
const isCentred = ({ x, y, width, height }) => Math.hypot(x - width / 2, y - height / 2) < 6;

consoleTest("the demo's flock flies, and its charts fill", { demo: true }, async ({ open }) => {
  const page = await open();
  await sees(page, "4 worlds");
  await page.getByRole("link", { name: "flock", exact: true }).click();
  await sees(page.getByRole("region", { name: "State" }), "10,000");
  await page.getByLabel("Colours").selectOption("prototype");
  const before = await until(async () => {
    const birds = await findColor(page, COLORS.first);
    return birds?.count > 1000 && birds;
  });
  await until(async () => (await findColor(page, COLORS.first)).x !== before.x);
  await sees(page.getByRole("figure", { name: "Tick time" }), /^[1-9][\d.]* [mµ]s$/);
  await sees(page.getByRole("figure", { name: "Sent to clients" }), /^[1-9][\d.]* [kM]B\/s$/);
});

consoleTest("an entity moves, and can be selected, inspected and followed", {}, async ({ server, open }) => {
  await server.create("pond", POND, true);
  const page = await open("#/worlds/pond");
  const start = await findDuck(page);
  assert.ok(start.x < start.width / 2 && start.y < start.height / 2, "north is up");

  await page.locator("canvas").click({ position: start });
  const inspector = page.getByRole("tabpanel", { name: "Entity" });
  await sees(inspector, "Duck");
  await sees(inspector, "-30, 10, 0");
  await until(() => findColor(page, COLORS.selected));
  await page.waitForURL(/#\/worlds\/pond\?entity=1$/);

  await button(page, "Resume").click();
  await until(async () => (await findDuck(page)).x > start.x + 8);
  await sees(inspector, /^-?\d+\.\d{3}, 10, 0$/);
  await button(page, "Pause").click();
  await button(page, "Resume").waitFor();
  const swum = (Number((await server.world("pond")).tick) / 30) * ((start.height - 48) / 80);
  await until(async () => Math.abs((await findDuck(page)).x - start.x - swum) < 3);

  // The followed marker takes the place of the selected one.
  await page.locator("canvas").dblclick({ position: await findDuck(page) });
  await until(async () => isCentred(await findDuck(page)));
  await until(
    async () => (await findColor(page, COLORS.followed)) && !(await findColor(page, COLORS.selected)),
  );
  await server.step("pond", 90);
  await sees(page.getByRole("timer"), `Tick ${(await server.world("pond")).tick.toLocaleString("en")}`);
  await until(async () => isCentred(await findDuck(page)));

  await page.keyboard.press("Escape");
  await until(() => findColor(page, COLORS.selected));
  await page.keyboard.press("Escape");
  await sees(page, "Nothing is selected");
  await until(async () => !(await findColor(page, COLORS.selected)));
});

consoleTest("the view pans and zooms, by pointer and by keys", {}, async ({ server, open }) => {
  await server.create("pond", POND, true);
  const page = await open("#/worlds/pond");
  const start = await findDuck(page);
  const box = await page.locator("canvas").boundingBox();
  const hasMoved = async (dx, dy) => {
    const duck = await findDuck(page);
    return Math.hypot(duck.x - start.x - dx, duck.y - start.y - dy) < 3;
  };

  await page.mouse.move(box.x + start.x, box.y + start.y);
  await page.mouse.down();
  await page.mouse.move(box.x + start.x + 100, box.y + start.y + 40, { steps: 3 });
  await page.mouse.up();
  await until(() => hasMoved(100, 40));
  assert.equal(
    await page.getByRole("tab", { selected: true }).textContent(),
    "World",
    "a drag selects nothing",
  );
  await page.mouse.wheel(0, -300);
  await until(async () => (await findDuck(page)).count > 2.5 * start.count && hasMoved(100, 40));

  await page.keyboard.press("0");
  await until(() => hasMoved(0, 0));
  await page.keyboard.press("ArrowLeft");
  await until(() => hasMoved(60, 0));
  await page.keyboard.press("n");
  await sees(page, "Entity 1");
  const rock = await findColor(page, COLORS.obstacle);
  await page.locator("canvas").click({ position: { x: rock.x + 60, y: rock.y } });
  await sees(page, "Entity 2");
});

consoleTest("markers stack above an entity's icon, a player's too", {}, async ({ server, open }) => {
  const scene = `prototypes:
  - {type: entity, id: Hungry, components: [{type: Icon, image: hungry, priority: 255}]}
  - {type: entity, id: Mill, children: [Hungry], components: [{type: Position}, {type: Ghost}]}
spawn: [{prototype: Mill}]`;
  await server.create("mill", scene, true);
  await server.api.markers.setMarker({ parent: "worlds/mill", player: 2n, target: 1n });
  const page = await open("#/worlds/mill");
  const icon = await until(() => findColor(page, COLORS.alert));
  const alone = await until(() => findColor(page, COLORS.playerTwo));

  await page.locator("canvas").click({ position: { x: icon.x + 12, y: icon.y } });
  await sees(page, "Entity 1");
  await until(async () => (await findColor(page, COLORS.playerTwo))?.y < alone.y - 10);
  const [own, theirs] = [await findColor(page, COLORS.selected), await findColor(page, COLORS.playerTwo)];
  assert.ok(theirs.y < own.y && own.y < icon.y - 20, JSON.stringify({ theirs, own, icon }));
});

consoleTest("a marker takes as long to appear as its scene says", {}, async ({ server, open }) => {
  await server.create("pond", `${POND}singletons: [{type: MarkerSettings, selected: {appear: 2s}}]`);
  const page = await open("#/worlds/pond");
  await findDuck(page);
  const shown = Number((await page.getByRole("timer").locator("strong").textContent()).replace(/\D/g, ""));
  await page.keyboard.press("n");
  await until(() => findColor(page, COLORS.selected));
  assert.ok((await server.world("pond")).tick >= shown + 55);
});

consoleTest("a world that limits its clients is shown as far as it allows", {}, async ({ server, open }) => {
  await server.create("relay", "play: {modes: [relay]}");
  await server.create("fog", `${POND}replication: {max_view_radius: 25}`, true);
  const page = await open("#/worlds/relay?entity=1");
  await sees(page, "This world allows only relay clients");
  await sees(page, "Entity 1 is not here");

  await server.create("lockstep", `${POND}play: {modes: [lockstep]}`, true);
  await page.goto(`${server.url}/#/worlds/lockstep`);
  const start = await findDuck(page);
  await page.locator("canvas").click({ position: start });
  await sees(page.getByRole("tabpanel", { name: "Entity" }), "-30, 10, 0");
  await server.step("lockstep", 300);
  await until(async () => (await findDuck(page)).x > start.x + 40);

  await page.goto(`${server.url}/#/worlds/fog`);
  await sees(page, "only what is within 25 units");
  await until(() => findColor(page, COLORS.obstacle));
  assert.equal(await findColor(page, COLORS.first), null);
  for (const key of ["ArrowLeft", "ArrowLeft"]) await page.keyboard.press(key);
  await findDuck(page);
});
