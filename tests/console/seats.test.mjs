import assert from "node:assert/strict";
import { button, consoleTest, sees, signIn, until } from "./browser.mjs";
import { duelScene, markSeat, scoreOf, seesSeat } from "./players.mjs";
import { SlowLink } from "./slow_link.mjs";

const seats = async (server, world) =>
  (await server.world(world)).players.map(({ player, mode }) => `${player}${mode ? "" : " held"}`).join();

consoleTest(
  "a reload keeps the seat, and a duplicate of the tab takes another",
  {},
  async ({ server, open }) => {
    await server.create("duel", (await duelScene(server)).replace("play: {", "play: {hold_seat: 10m, "));
    const page = await open("#/worlds/duel/play");
    await seesSeat(page, "Player 1");
    const assertKept = await markSeat(server, "duel", 1, 4);
    await page.reload();
    await assertKept(page);

    // A window that a page opens gets a copy of its storage, as a duplicate of a tab does.
    const [copy] = await Promise.all([
      page.waitForEvent("popup"),
      page.evaluate(() => void window.open(location.href)),
    ]);
    await seesSeat(copy, "Player 2");
    assert.equal(await seats(server, "duel"), "1,2");
    await copy.close();
    await until(async () => (await seats(server, "duel")) === "1,2 held");
    await assertKept(page);

    await page.getByRole("link", { name: "Leave" }).click();
    await until(async () => (await seats(server, "duel")) === "2 held");
    await page.getByRole("link", { name: "Play", exact: true }).click();
    await seesSeat(page, "Player 1");
  },
);

consoleTest("a seat that is lost is said to be", { refusals: /./ }, async ({ server, open }) => {
  await server.create("duel", (await duelScene(server)).replace("play: {", "play: {hold_seat: 100ms, "));
  using link = await SlowLink.to(server, 0);
  const page = await open("#/worlds/duel/play", link.url);
  const loseAndRejoin = async (leave, comeBack) => {
    await seesSeat(page, "Player 1");
    await markSeat(server, "duel", 1, 4);
    await leave();
    await until(async () => (await seats(server, "duel")) === "");
    await comeBack();
    await sees(page, "You have lost your seat");
    await sees(page, "longer than this world holds a seat");
    assert.equal(await seats(server, "duel"), "");
    await button(page, "Join again").click();
    assert.equal(await until(async () => (await scoreOf(page, "Player 1"))[1]), "0");
  };
  await loseAndRejoin(
    () => {
      link.holdRequests();
      link.cut();
    },
    () => link.release(),
  );
  await loseAndRejoin(
    () => page.goto("about:blank"),
    () => page.goto(`${link.url}/#/worlds/duel/play`),
  );
});

consoleTest(
  "a token that expires and a new one keep the seat",
  { tokens: true, refusals: /401/ },
  async ({ server, open }) => {
    await server.create("duel", (await duelScene(server)).replace("play: {", "play: {hold_seat: 10m, "));
    const token = (...flags) => server.token("player", "--world", "duel", "--player", "7", ...flags);
    const page = await open("#/worlds/duel/play");
    const start = performance.now();
    await signIn(page, token());
    await seesSeat(page, "Player 7");
    const joinSeconds = Math.ceil((performance.now() - start) / 1000);
    const assertKept = await markSeat(server, "duel", 7, 4);

    // The next token lasts long enough for a reload to start a stream with it, however busy the machine is.
    await button(page, "Renew").click();
    await signIn(page, token("--expires-in", `${3 * joinSeconds + 2}s`));
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await page.reload();
    await sees(page.getByRole("alert"), /expired/);
    await until(async () => (await seats(server, "duel")) === "7 held");
    await signIn(page, token());
    await assertKept(page);

    // The same player in another tab has the seat at once, and the first is told.
    const other = await open("#/worlds/duel/play");
    await signIn(other, token());
    await sees(page, "You have lost your seat");
    await sees(page, "Another tab or program");
    await assertKept(other);
  },
);
