import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Server, updateUntil } from "../web_client/server.mjs";

test("the npm package tells a game's components from the built-ins of the same names", async () => {
  await using server = await Server.start();
  await server.create("both", readFileSync("tests/names/both.yaml", "utf8"), true);
  const client = await server.connect({ world: "both" });
  await updateUntil(client, () => client.world.ghosts("Collider").length === 1);
  const [runner] = client.world.ghosts("Collider");
  assert.deepEqual(runner.position(), { x: 2, y: 3, z: 0 });
  assert.deepEqual(runner.fields("Position"), { own: 5 });
  assert.deepEqual([runner.fields("Radius").value, runner.fields("tactus.Radius").value], [7, 0.25]);
  const table = client.world.tables.find((candidate) => candidate.has("Collider"));
  assert.deepEqual([...table.column("tactus.Position.value.y")], [3]);
});

test("its marker methods send the built-in commands, whatever the game's own are called", async () => {
  await using server = await Server.start();
  const scene = readFileSync("tests/names/both.yaml", "utf8").replace("time_limit: 4s", "time_limit: 1h");
  const name = await server.create("both", scene, true);
  const client = await server.connect({ world: "both", player: 1 });
  await client.resetMarkers();
  await client.sendCommand("ResetMarkers");
  // Only the game's own command sends an event.
  const { events } = await server.catchUp(client, name);
  assert.equal(events.filter(({ type }) => type === "MatchEnded").length, 1);
});
