import assert from "node:assert/strict";
import { button, COLORS, consoleTest, findColor, sees, signIn, until } from "./browser.mjs";
import { hold, placeOf, seesSeat } from "./players.mjs";
import { POND } from "./scenes.mjs";

const SIGNED_OUT = /401.*GetCaller/;

consoleTest(
  "an admin signs in with a token, and out",
  { tokens: true, refusals: SIGNED_OUT },
  async ({ server, open }) => {
    await server.create("pond", POND, true);
    const page = await open("#/worlds/pond");
    await sees(page, "This server needs a token");
    await signIn(page, "not.a.token");
    await sees(page.getByRole("alert"), /token/i);

    await signIn(page, server.token("admin"));
    await until(() => findColor(page, COLORS.first));
    await page.reload();
    await button(page, "Step").click();
    await until(async () => (await server.world("pond")).tick === 1n);

    await button(page, "Sign out").click();
    await page.reload();
    await sees(page, "This server needs a token");
  },
);

consoleTest(
  "an admin of one world cannot list or fork",
  { tokens: true, refusals: SIGNED_OUT },
  async ({ server, open }) => {
    await server.create("pond", POND, true);
    const page = await open();
    await signIn(page, server.token("admin", "--world", "pond"));
    await button(page, "Step").click();
    await until(async () => (await server.world("pond")).tick === 1n);
    assert.equal(await button(page, "Fork").count(), 0);
  },
);

consoleTest("a spectator only watches", { tokens: true, refusals: SIGNED_OUT }, async ({ server, open }) => {
  await server.create("pond", POND, true);
  const page = await open();
  await signIn(page, server.token("spectator", "--world", "pond"));
  await page.locator("canvas").click({ position: await until(() => findColor(page, COLORS.first)) });
  await sees(page, "-30, 10, 0");
  for (const name of ["Resume", "Step", "Save", "Fork", "Delete"])
    assert.equal(await button(page, name).count(), 0, name);
  assert.equal(await page.getByRole("slider").count(), 0);
  await page.goto(`${server.url}/#/worlds/pond/play`);
  await sees(page, "Your token is a spectator's");
});

consoleTest(
  "a player joins in the token's seat, which no admin takes",
  { tokens: true, refusals: SIGNED_OUT },
  async ({ server, open }) => {
    await server.create("duel", await server.example("arena"));
    await server.create("park", await server.example("playground"));
    await server.create("pond", POND, true);
    const admin = await open("#/worlds/duel/play");
    await signIn(admin, server.token("admin"));
    await seesSeat(admin, "Admin 1");

    const page = await open();
    const join = async (world) => {
      await page.goto(`${server.url}/#/`);
      await signIn(page, server.token("player", "--world", world, "--player", "1"));
      await sees(page, `You are player 1 in ${world}`);
      assert.ok((await server.world(world)).players.every(({ player }) => player !== 1n));
      await page.getByRole("link", { name: "Join" }).click();
    };
    await join("duel");
    await seesSeat(page, "Player 1");
    await sees(page.getByRole("table", { name: "Scores" }), "Admin 1");
    await admin.close();

    await button(page, "Sign out").click();
    await join("park");
    await sees(page, "Move");
    const [, start] = await placeOf(server, "park", 1);
    await hold(page, ["w"], async () => (await placeOf(server, "park", 1))[1] > start + 1);

    // With nothing to play, the player watches.
    await button(page, "Sign out").click();
    await join("pond");
    await page.getByRole("tab", { name: "Entity" }).waitFor();
    await until(() => findColor(page, COLORS.first));
  },
);

consoleTest(
  "a token that stops being good is asked for again",
  { tokens: true, refusals: /401/ },
  async ({ server, open }) => {
    await server.create("pond", POND, true);
    const page = await open("#/worlds/pond");
    await signIn(page, server.token("admin"));
    await until(() => findColor(page, COLORS.first));
    server.replaceKeys();
    await sees(page, "This server needs a token");
    await sees(page.getByRole("alert"), /key/i);
    await signIn(page, server.token("admin"));
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await button(page, "Step").click();
    await sees(page.getByRole("timer"), "Tick 1");
  },
);
