import assert from "node:assert/strict";
import { consoleTest, sees, until } from "./browser.mjs";
import { bodyOf, duelScene, placeOf, seesSeat } from "./players.mjs";
import { POND } from "./scenes.mjs";

/** What is wrong with the page's layout: something too wide, a name that is cut short, or parts that overlap. */
function layoutFaults() {
  const all = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
  const tooWide = all("html, main, h1, h2, .scores td, .scores th, .hud")
    .filter((node) => node.scrollWidth > node.clientWidth)
    .map((node) => `too narrow for its content: ${node.tagName} ${node.textContent.slice(0, 30)}`);
  const parts = all(
    "main :is(h1, input:not([type=range]), .button, .hud:not(.hud-call), .stick), .playing canvas",
  );
  const overlaps = parts.flatMap((one, index) =>
    parts.slice(0, index).flatMap((other) => {
      const [a, b] = [one.getBoundingClientRect(), other.getBoundingClientRect()];
      const apart =
        a.right <= b.left + 1 || b.right <= a.left + 1 || a.bottom <= b.top + 1 || b.bottom <= a.top + 1;
      return apart ? [] : [`${one.outerHTML.slice(0, 60)} covers ${other.outerHTML.slice(0, 60)}`];
    }),
  );
  return [...tooWide, ...overlaps];
}

async function assertInView(page, locator) {
  const { x, y, width, height } = await locator.boundingBox();
  const window = page.viewportSize();
  assert.ok(x >= 0 && y >= 0 && x + width <= window.width && y + height <= window.height, String(locator));
}

consoleTest("a narrow window loses nothing", {}, async ({ server, open }) => {
  const id = "a-world-whose-name-is-as-long-as-the-name-of-a-world-can-ever-b";
  await server.create(id, POND, true);
  await server.create("arena", await server.example("arena"));
  // With seven worlds the list has a search box.
  for (const name of "vwxyz") await server.create(name, "", true);
  const page = await open();
  for (const [hash, text] of [
    ["#/", "7 worlds"],
    ["#/new?example=flock", "Create world"],
    [`#/worlds/${id}?entity=1`, "Entity 1"],
    ["#/worlds/arena/play", "Veteran"],
  ]) {
    await page.goto(`${server.url}/${hash}`);
    await sees(page, text);
    for (const width of [320, 400, 620, 900]) {
      await page.setViewportSize({ width, height: 640 });
      assert.deepEqual(await page.evaluate(layoutFaults), [], `${hash} at ${width}`);
      if (hash.endsWith("play")) await assertInView(page, page.getByRole("link", { name: "Leave" }));
    }
  }
});

consoleTest(
  "two thumbs play the arena on a phone",
  { device: { viewport: { width: 390, height: 664 }, isMobile: true, hasTouch: true } },
  async ({ server, open }) => {
    await server.create("duel", await duelScene(server));
    const page = await open("#/worlds/duel/play");
    await seesSeat(page, "Player 1");
    const [move, shoot] = ["Move", "Shoot"].map((name) => page.getByRole("application", { name }));
    const leave = page.getByRole("link", { name: "Leave" });
    for (const [width, height] of [
      [750, 342],
      [390, 664],
    ]) {
      await page.setViewportSize({ width, height });
      assert.deepEqual(await page.evaluate(layoutFaults), []);
      for (const part of [move, shoot, leave, page.locator("canvas")]) await assertInView(page, part);
    }

    const devtools = await page.context().newCDPSession(page);
    const thumb = async (id, stick, east, north) => {
      const { x, y, width } = await stick.boundingBox();
      return { id, x: x + width * (0.5 + 0.4 * east), y: y + width * (0.5 - 0.4 * north) };
    };
    const touchPoints = [await thumb(1, move, -1, 0), await thumb(2, shoot, 0, 1)];
    await devtools.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints });
    const controls = async () => (await bodyOf(server, "duel", 1)).Intent.fields.controls;
    await until(async () => (await placeOf(server, "duel", 1))[0] < -2 && (await controls()).fire);
    assert.equal((await controls()).aim, 90);
    await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await until(async () => {
      const { move, fire } = await controls();
      return !fire && !move.some(Boolean);
    });

    await leave.tap();
    await until(async () => (await server.world("duel")).players.length === 0);
  },
);
