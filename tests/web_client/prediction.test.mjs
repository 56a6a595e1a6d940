// Clients that run the game's rules: prediction, lockstep and rollback.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Code, findMarkers, SimulationClient } from "@tactus/client";
import { arena, example, Server, until, updateUntil } from "./server.mjs";

const DELAY_MS = 60;
const own = ({ world }, component) => world.ghosts(component).find(({ owned }) => owned);

/** Updates them all until a condition holds, and gives each one's news. */
async function playUntil(clients, holds, all = clients.map(() => ({}))) {
  await until(async () => {
    for (const [i, client] of clients.entries()) {
      if (client.status === "closed") throw await client.closed;
      for (const [kind, news] of Object.entries(client.update()))
        all[i][kind] = [...(all[i][kind] ?? []), ...news];
    }
    return holds(all);
  });
  return all;
}

test("a player's own body answers before the server has, unless `ownGhosts` says otherwise", async () => {
  await using server = await Server.start();
  await server.create("play", example("playground"));
  for (const [player, ownGhosts] of [undefined, "newest", "interpolated"].entries()) {
    // The server never hears of the input, and its snapshots go on for as long as their window lasts.
    let muted = false;
    class Muted extends WebSocket {
      send(bytes) {
        if (!muted) super.send(bytes);
      }
    }
    const client = await server.connect({ world: "play", player, ownGhosts, WebSocket: Muted });
    await updateUntil(client, () => own(client, "PlayerBody") && client.stats().snapshots > 10);
    const [body, { tick }] = [own(client, "PlayerBody"), client.world];
    const { x } = body.position();
    muted = true;
    client.sendInput({ move: [1, 0] });
    const moved = () => body.position().x > x;
    await updateUntil(client, () => moved() || (ownGhosts && client.world.tick > tick + 6));
    assert.equal(moved(), ownGhosts === undefined, ownGhosts);
  }
});

test("events come once and certain, unless a program asks for predicted news", async () => {
  await using server = await Server.start();
  const noBots = (text) => text.replace(/^ {2}- \{prototype: (Rookie|Veteran),.*\n/gm, "");
  const { name } = await server.api.worlds.createWorld({ worldId: "arena", ...arena(noBots) });
  const { url } = await server.proxy(DELAY_MS);
  const clients = [
    await server.connect({ url, world: "arena", player: 1 }),
    await server.connect({ url, world: "arena", player: 2, predictedNews: true }),
    await server.connect({ world: "arena" }),
  ];
  const players = clients.slice(0, 2);
  const news = await playUntil(clients, () => players.every((client) => own(client, "Health")));
  const shooters = players.map((client) => own(client, "Health").id);
  const shots = (i, of = i) =>
    news[i].events.filter(({ type, fields }) => type === "Shot" && fields.shooter === shooters[of]);
  for (const client of players) {
    const { x, y } = own(client, "Health").position();
    client.sendInput({ aim: (Math.atan2(-y, -x) * 180) / Math.PI + 20, fire: true });
  }
  await playUntil(clients, () => shots(2, 0).length >= 4 && shots(2, 1).length >= 4, news);
  for (const client of players) client.sendInput({});
  const { tick } = await server.api.worlds.getWorld({ name });
  await playUntil(clients, () => clients.every(({ world }) => world.tick > Number(tick) + 30), news);

  const ticksOf = (events) => events.map((event) => event.tick);
  assert.deepEqual(ticksOf(shots(0)), ticksOf(shots(2, 0)));
  assert.ok(news[0].events.every(({ status, isNew }) => status === "confirmed" && isNew));
  assert.deepEqual(ticksOf(shots(1).filter(({ status }) => status === "confirmed")), ticksOf(shots(2, 1)));
  const stories = [...Map.groupBy(shots(1), ({ id }) => id).values()].map((events) =>
    events.map(({ status, isNew }) => `${status}${isNew ? "!" : ""}`).join(" "),
  );
  assert.ok(stories.includes("predicted! confirmed"), `${stories}`);
  for (const story of stories) assert.match(story, /^(confirmed!|predicted! (confirmed|cancelled))$/);

  // A program that keeps a sprite for each ghost ends with the right ones.
  const ENTERING = ["spawned", "cameIntoView", "renamedFrom"];
  for (const [i, { world }] of players.entries()) {
    const sprites = new Set();
    for (const { id, reason } of news[i].appearances)
      assert.ok(
        ENTERING.includes(reason) ? !sprites.has(id) && sprites.add(id) : sprites.delete(id),
        `${id} ${reason}`,
      );
    assert.deepEqual(sprites, new Set(world.tables.flatMap(({ ids }) => [...ids])));
  }
  const plain = /^(spawned|cameIntoView|destroyed|leftView)$/;
  for (const { reason, other } of news[0].appearances)
    assert.ok(plain.test(reason) && other === undefined, reason);
  const renamed = news[1].appearances.filter(({ reason }) => reason === "renamedTo");
  assert.ok(renamed.length > 0);
  for (const { id, other } of renamed)
    assert.ok(
      news[1].appearances.some((to) => to.reason === "renamedFrom" && to.id === other && to.other === id),
    );
});

test("lockstep and rollback clients play the arena to the server's hash", async () => {
  await using server = await Server.start();
  const { name } = await server.api.worlds.createWorld({ worldId: "arena", ...arena() });
  const proxy = await server.proxy(DELAY_MS);
  const join = (options) => server.connect({ url: proxy.url, world: "arena", ...options }, SimulationClient);
  await assert.rejects(join({ mode: "ghost" }), { code: Code.InvalidArgument });
  await assert.rejects(join({ mode: "rollback", maxInputDelayMs: 1001 }), /maxInputDelayMs: .* 0 to 1000/);
  const clients = [
    await join({ player: 1, mode: "lockstep" }),
    await join({ player: 2, mode: "rollback", maxRollback: 0, maxInputDelayMs: 0 }),
  ];
  const [lockstep, rollback] = clients;
  const news = await playUntil(clients, () => clients.every((client) => own(client, "Health")));
  const pads = rollback.world.ghosts().filter(({ prototype }) => prototype === "SpawnPoint");
  await Promise.all(clients.map((client, i) => client.setMarker(pads[i].id)));

  const play = (holds) =>
    playUntil(
      clients,
      () => {
        const turn = lockstep.world.tick / 5;
        for (const client of clients)
          client.sendInput({ move: [Math.cos(turn), Math.sin(turn)], aim: "0.25turn", fire: true });
        return holds();
      },
      news,
    );
  const allSawAShotAfter = (start) =>
    news.every(({ events }) =>
      events.some(({ type, tick, fields }) => type === "Shot" && tick > start && fields.aim === 90),
    );
  await play(() => allSawAShotAfter(0));
  await play(
    () => rollback.stats().rollbacks > 0 && clients.every((client) => client.stats().hashChecks >= 2),
  );
  proxy.cut();
  await play(() => clients.every((client) => client.stats().reconnects === 1));
  const resumed = Number((await server.api.worlds.getWorld({ name })).tick);
  await play(() => allSawAShotAfter(resumed));
  const { tick, hash } = await server.api.worlds.pauseWorld({ name });
  await playUntil(
    clients,
    () => clients.every((client) => client.hash().tick === Number(tick) && client.hash().hash === hash),
    news,
  );

  for (const [i, client] of clients.entries()) {
    assert.deepEqual([client.stats().desyncs, news[i].desyncs], [0, []]);
    assert.deepEqual(
      findMarkers(client.world).map(({ target }) => target),
      [pads[i].id],
    );
    const shots = news[i].events.filter(({ type }) => type === "Shot");
    assert.equal(new Set(shots.map(({ tick, fields }) => `${tick} ${fields.shooter}`)).size, shots.length);
  }
  assert.equal(lockstep.stats().rollbacks, 0);
});
