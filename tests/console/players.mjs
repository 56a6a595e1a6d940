// What the tests of playing share.
import assert from "node:assert/strict";
import { fromJson, toJson } from "@bufbuild/protobuf";
import { EntitySchema } from "@tactus/client/api";
import { COLORS, findColor, sees, until } from "./browser.mjs";

/** Seven seconds: far more than a busy machine needs, and less than an outage that a client's clock might wait out. */
const MAX_TICKS_TO_MOVE = 210n;

/** The arena with no bots or pickups, and 12 units wide. Players start in its centre. */
export async function duelScene(server) {
  return (await server.example("arena"))
    .replace(/^bounds: .*/m, "bounds: {min: [-6, -6], max: [6, 6]}")
    .replace(/^spawn:\n( .*\n|\n)+/m, "spawn: [{prototype: SpawnPoint}]\n");
}

/** The components of a player's body and its `name`, as the server has them. */
export async function bodyOf(server, world, player) {
  const { entities } = await server.api.worlds.listEntities({
    parent: `worlds/${world}`,
    components: ["GhostOwner", "MaxSpeed"],
  });
  return entities
    .map((entity) => ({ name: entity.name, ...toJson(EntitySchema, entity).components }))
    .find((each) => each.GhostOwner.fields.player === player);
}

export const placeOf = async (server, world, player) =>
  (await bodyOf(server, world, player)).Position.fields.value;

export async function hold(page, keys, done) {
  for (const key of keys) await page.keyboard.down(key);
  await until(done);
  for (const key of keys) await page.keyboard.up(key);
}

/** A row of the scoreboard: the name, kills, deaths and wins. */
export const scoreOf = (page, name) => page.getByRole("row", { name }).getByRole("cell").allTextContents();

export const seesSeat = (page, name) => sees(page.getByRole("region", { name: "Health" }), name);

/**
 * Gives a seated player some kills. The function that it returns checks that a tab has the same seat, body and score,
 * and that the first press of a key moves the body, for the server and on the screen.
 */
export async function markSeat(server, world, player, kills) {
  const { name } = await bodyOf(server, world, player);
  const entity = fromJson(EntitySchema, { name, components: { Score: { fields: { kills } } } });
  await server.api.worlds.updateEntity({ entity });
  return async (page) => {
    await until(async () =>
      (await server.world(world)).players.some((seat) => seat.player === BigInt(player) && seat.mode),
    );
    await seesSeat(page, `Player ${player}`);
    await page.locator(".playing > .notice").waitFor({ state: "detached" });
    await until(async () => (await scoreOf(page, `Player ${player}`))[1] === String(kills));
    const body = await bodyOf(server, world, player);
    assert.deepEqual([body.name, body.Score.fields.kills], [name, kills]);

    const [key, east] = body.Position.fields.value[0] > 0 ? ["a", -1] : ["d", 1];
    await page.keyboard.down(key);
    const { tick } = await server.world(world);
    await until(
      async () =>
        (await bodyOf(server, world, player)).Velocity.fields.value[0] !== 0 ||
        east * (await placeOf(server, world, player))[0] > 3,
    );
    assert.ok((await server.world(world)).tick - tick < MAX_TICKS_TO_MOVE, "the controls were dead");
    await until(async () => east * (await placeOf(server, world, player))[0] > 3);
    await page.keyboard.up(key);
    await until(async () => {
      const own = await findColor(page, COLORS.selected);
      return own && east * (own.x - own.width / 2) > 0.15 * Math.min(own.width, own.height);
    });
  };
}
