// How the console shows colliders, joints and contacts.
import assert from "node:assert/strict";
import { button, COLORS, consoleTest, findColor, sees, until } from "./browser.mjs";
import { box, physicsScene } from "./scenes.mjs";

/** A floor from x = 100 to 140, and a plank that lies on its east half. They are entities 1 and 2. */
const FLOOR = ["Fixture", [120, -1], box(40, 2)];
const PLANK = ["Body", [130, 1], box(12, 2)];

const assertNear = (actual, expected, slack) =>
  assert.ok(Math.abs(actual - expected) <= slack, `${actual} is not within ${slack} of ${expected}`);

/** Pixels to a unit, when the floor and a unit each side of it fill the view. */
const scaleOf = ({ width }) => (width - 48) / 42;

for (const mode of ["ghost", "lockstep", "rollback"]) {
  consoleTest(`shapes, contacts and sleep show to a ${mode} client`, {}, async ({ server, open }) => {
    await server.create("yard", physicsScene([FLOOR, PLANK], `play: {modes: [${mode}]}`), true);
    const page = await open("#/worlds/yard");
    const plank = await until(() => findColor(page, COLORS.first));
    const scale = scaleOf(plank);
    assertNear(plank.x, plank.width / 2 + 10 * scale, 2);
    assertNear(plank.count / scale ** 2, 24, 4);
    assertNear((await findColor(page, COLORS.obstacle)).count / scale ** 2, 80, 10);

    assert.equal(await findColor(page, COLORS.contact), null);
    await button(page, "Show contacts").click();
    const dots = await until(() => findColor(page, COLORS.contact));
    assertNear(dots.x, plank.x, 3);
    assertNear(dots.y, plank.y + scale, 3);
    await page.keyboard.press("c");
    await until(async () => !(await findColor(page, COLORS.contact)));

    await server.step("yard", 120);
    await until(async () => (await findColor(page, COLORS.firstAsleep))?.count > 19 * scale ** 2);
  });
}

consoleTest("a click selects by shape, however that is turned", {}, async ({ server, open }) => {
  const leaning = ["Body", [120, 8], box(16, 1), "{type: Facing, value: 45}"];
  await server.create("yard", physicsScene([FLOOR, leaning]), true);
  const page = await open("#/worlds/yard");
  const plank = await until(() => findColor(page, COLORS.first));
  const click = (east, north) =>
    page
      .locator("canvas")
      .click({ position: { x: plank.x + east * scaleOf(plank), y: plank.y - north * scaleOf(plank) } });

  await click(5, 5);
  await page.waitForURL(/entity=2$/);
  await until(async () => (await findColor(page, COLORS.selected))?.count > 200);
  await click(5, -5);
  await sees(page, "Nothing is selected");
  await click(-18, -9);
  await page.waitForURL(/entity=1$/);
});

consoleTest("a joint shows between its anchors", {}, async ({ server, open }) => {
  const weight = [
    "Body",
    [130, 4],
    box(1, 1),
    "{type: Joint, kind: distance, to_anchor: [130, 4.01], anchor: [0, -3]}",
  ];
  await server.create("yard", physicsScene([FLOOR, weight]), true);
  await server.step("yard", 1);
  const page = await open("#/worlds/yard");
  const body = await until(() => findColor(page, COLORS.first));
  const rod = await until(() => findColor(page, COLORS.joint));
  assertNear(rod.x, body.x, 3);
  assertNear(rod.y, body.y + 1.5 * scaleOf(body), 1.5 * scaleOf(body));
});

consoleTest("the physics example runs, and its past can be shown", {}, async ({ server, open }) => {
  await server.create("toys", await server.example("physics"), true);
  await server.step("toys", 240);
  const page = await open("#/worlds/toys?tick=200");
  await sees(page, "The world at tick 200");
  await page.keyboard.press("c");
  await until(async () => (await findColor(page, COLORS.contact))?.count > 50);
});
