// The npm package of release 1, as it was packed then, against today's server.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { scratchFolder } from "../../clients/web/build/tools.mjs";
import { Server, until, updateUntil } from "../web_client/server.mjs";

const folder = scratchFolder();
execFileSync("tar", ["-xzf", "tests/compat/release1/tactus-client.tgz", "-C", folder]);
const { createServices, GhostClient, RelayClient } = await import(`${folder}/package/dist/index.js`);

const bodyOf = (client) => client.world.ghosts("PlayerBody").find(({ owned }) => owned);

async function run(client, direction) {
  client.sendInput({ move: [direction, 0] });
  await updateUntil(client, () => bodyOf(client)?.fields("Velocity").value[0] === 8 * direction);
}

test("it watches the demo's flock, and plays its arena", async () => {
  await using server = await Server.start({ demo: true });
  const { worlds } = createServices({ url: server.url });
  await worlds.pauseWorld({ name: "worlds/flock" });
  const watcher = await server.connect({ world: "flock" }, GhostClient);
  await server.catchUp(watcher, "worlds/flock");
  assert.equal(watcher.world.ghosts("Position").length, 10_000);
  const { components } = await worlds.getEntity({ name: "worlds/flock/entities/42" });
  assert.ok(Math.abs(watcher.world.get(42).position().x - components.Position.fields.value[0]) < 0.01);

  const player = await server.connect({ world: "arena", player: 1 }, GhostClient);
  player.sendInput({ aim: 90, fire: true });
  const own = new Set();
  await updateUntil(player, ({ events }) => {
    for (const ghost of player.world.ghosts("Avatar")) if (ghost.owned) own.add(ghost.id);
    return events.some(({ type, fields }) => type === "Shot" && own.has(fields.shooter));
  });
});

test("it plays in a team, with commands, through a restart", async () => {
  await using server = await Server.start();
  await server.create("teams", readFileSync("tests/compat/teams.yaml", "utf8"));
  const client = await server.connect({ world: "teams", player: 1, team: 0 }, GhostClient);
  await run(client, 1);
  await client.setMarker(2);
  assert.equal(client.world.get(1).items("PathPoints").length, 2);
  assert.equal(client.world.get(2).items("PathPoints")?.length ?? 0, 0);

  const { id } = bodyOf(client);
  await server.stop();
  await until(() => client.status === "reconnecting");
  await server.resume();
  await client.clearMarker();
  await run(client, -1);
  assert.equal(bodyOf(client).id, id);
});

test("it relays inputs", async () => {
  await using server = await Server.start();
  await server.create("relay", "play: {modes: [relay]}\n");
  const client = await server.connect({ world: "relay", player: 1 }, RelayClient);
  client.sendInput(Uint8Array.of(7));
  await until(() => client.update().ticks.some(({ inputs }) => inputs[0]?.data[0] === 7));
});
