import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Code, GhostClient, SimulationClient } from "@tactus/client";
import { Server, until, updateUntil } from "../web_client/server.mjs";

const SCENE = `${readFileSync("tests/zoo/zoo.yaml", "utf8")}\nplay: {modes: [ghost, rollback]}\n`;

for (const [Client, options] of [
  [GhostClient, {}],
  [SimulationClient, { mode: "rollback" }],
]) {
  test(`a ${Client.name} plays on in the next version of its game`, async () => {
    await using server = await Server.start();
    await server.create("zoo", SCENE);
    const statuses = [];
    const onStatus = (status) => statuses.push(status);
    const client = await server.connect({ world: "zoo", player: 1, onStatus, ...options }, Client);
    await updateUntil(client, () => client.world.ghosts("Everything").length === 1);
    const [exhibit] = client.world.ghosts("Everything");
    const { epoch, world } = client;

    await server.stop();
    await until(() => client.status === "reconnecting");
    const wave = client.sendCommand("Wave");
    await server.resume(process.env.NEXT_TACTUS);
    const { appearances, events } = await updateUntil(client, (news) => {
      assert.equal(exhibit.fields("Everything").i8, -128);
      return news.events.length > 0;
    });
    await wave;
    assert.equal(events[0].type, "Waved");
    const reasons = appearances.filter(({ id }) => id === exhibit.id).map(({ reason }) => reason);
    assert.deepEqual(reasons, ["reset", "cameIntoView"]);
    assert.deepEqual(statuses, ["reconnecting", "connected"]);
    assert.ok(client.epoch > epoch && client.world === world);
  });
}

test("a client that was given its module's bytes ends, and says why", async () => {
  await using server = await Server.start();
  await server.create("zoo", SCENE);
  const module = await (await fetch(`${server.url}/tactus.wasm`)).arrayBuffer();
  const client = await server.connect({ world: "zoo", module });
  await server.stop();
  await server.resume(process.env.NEXT_TACTUS);
  const { code, rawMessage } = await client.closed;
  assert.equal(code, Code.FailedPrecondition);
  assert.match(rawMessage, /version 1.*version 2/);
});
