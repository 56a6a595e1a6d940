// What the tests of playing share.
import { toJson } from "@bufbuild/protobuf";
import { EntitySchema } from "@tactus/client/api";
import { sees, until } from "./browser.mjs";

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
