import assert from "node:assert/strict";
import { button, COLORS, consoleTest, findColor, sees, until } from "./browser.mjs";
import { POND } from "./scenes.mjs";

const SIGNED_OUT = /401.*GetCaller/;

async function signIn(page, token) {
  await page.getByLabel("Token").fill(token);
  await button(page, "Sign in").click();
}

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
  "a player takes the token's seat",
  { tokens: true, refusals: SIGNED_OUT },
  async ({ server, open }) => {
    await server.create("duel", await server.example("arena"));
    const page = await open();
    await signIn(page, server.token("player", "--world", "duel", "--player", "7"));
    await sees(page, "You are player 7 in duel");
    assert.equal((await server.world("duel")).players.length, 0);
    await page.getByRole("link", { name: "Join" }).click();
    await sees(page.getByRole("region", { name: "Health" }), "Player 7");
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
  },
);
