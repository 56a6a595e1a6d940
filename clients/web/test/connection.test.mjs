import assert from "node:assert/strict";
import { test } from "node:test";
import { Code, GhostClient, RelayClient } from "@tactus/client";
import { goldenSchema, goldenSnapshots } from "./golden.mjs";
import { VirtualServer } from "./virtual_server.mjs";

const elsewhere = (address) => `world 'w' is on the server at ${address}`;
const hostsOf = (server) => server.streams.map(({ url }) => new URL(url).host);

test("a broken stream is resumed with the same token, view, input and open commands", async (t) => {
  const server = new VirtualServer(t);
  const statuses = [];
  const client = await server.connect(GhostClient, {
    player: 3,
    onStatus: (status) => statuses.push(status),
  });
  client.setView({ radius: 9 });
  client.sendInput({ fire: true });
  const [done, refused] = [client.sendCommand("A"), client.sendCommand("B")];
  server.stream.say("outcome", { sequence: 1n });
  await server.settle(done);
  server.stream.onclose();
  await server.run(400);

  const [first, second] = server.streams.map((stream) => stream.got("hello")[0]);
  assert.deepEqual([first.resuming, second.resuming, second.view.radius], [false, true, 9]);
  assert.deepEqual([first.lastSentCommand, second.lastSentCommand], [0n, 2n]);
  assert.deepEqual([first.resumeToken.length, second.resumeToken], [16, first.resumeToken]);
  assert.deepEqual(
    server.stream.got("input").map(({ fields }) => fields),
    [{ fire: true }],
  );
  assert.deepEqual(
    server.stream.got("command").map(({ sequence, type }) => [sequence, type]),
    [[2n, "B"]],
  );
  server.stream.say("outcome", { sequence: 2n, code: Code.NotFound, message: "no such unit" });
  await assert.rejects(server.settle(refused), { code: Code.NotFound, rawMessage: "no such unit" });

  await server.settle(client.close());
  assert.deepEqual(
    server.streams.map(({ closeCode }) => closeCode),
    [4000, 1000],
  );
  assert.deepEqual([statuses, client.stats().reconnects], [["reconnecting", "connected", "closed"], 1]);
});

test("a press that is shorter than a tick gets one tick", async (t) => {
  const server = new VirtualServer(t);
  const client = await server.connect(GhostClient, { player: 1 });
  await server.run(1000, () => client.update());
  client.sendInput({ aim: 1 });
  client.sendInput({ aim: 2, fire: true });
  client.sendInput({ aim: 3 });
  await server.run(200, () => client.update());
  const byTick = new Map(server.stream.got("input").map(({ tick, fields }) => [tick, fields]));
  assert.deepEqual([...byTick.values()].slice(-2), [{ aim: 3, fire: true }, { aim: 3 }]);
  assert.equal([...byTick.values()].filter(({ fire }) => fire).length, 1);
});

test("a silent server is given up after 5 s, and tried again for as long as it holds a seat", async (t) => {
  const server = new VirtualServer(t);
  const client = await server.connect(GhostClient, { player: 1 });
  server.silent = true;
  const lost = assert.rejects(client.sendCommand("Order"), /Order may or may not have been applied/);
  await server.run(4500);
  assert.equal(client.status, "connected");
  await server.run(29_000);
  assert.equal(client.status, "reconnecting");
  assert.equal((await server.settle(client.closed)).code, Code.Unavailable);
  assert.equal(server.streams.length, 4);
  await lost;
  await assert.rejects(client.sendCommand("Order"), /does not answer/);
});

test("closing sends what was waiting for room", async (t) => {
  const server = new VirtualServer(t);
  const client = await server.connect(GhostClient, { player: 1 });
  const commands = [client.sendCommand("A")];
  server.stream.bufferedAmount = 1 << 20;
  commands.push(client.sendCommand("B"));
  await server.settle(Promise.allSettled([client.close(), ...commands]));
  await server.run(100);
  assert.deepEqual(
    server.stream.got("command").map(({ type }) => type),
    ["A", "B"],
  );
});

test("a refusal is final, and so is any end without `reconnect`", async (t) => {
  const server = new VirtualServer(t);
  for (const [code, reconnect] of [
    [Code.NotFound, true],
    [Code.Aborted, true],
    [Code.Unavailable, false],
  ]) {
    const client = await server.connect(GhostClient, { reconnect });
    server.stream.end(code, "no");
    assert.equal((await server.settle(client.closed)).code, code);
  }
  await server.run(2000);
  assert.equal(server.streams.length, 3);
});

test("a world is followed only to a server that `redirect` names, and not for ever or out of TLS", async (t) => {
  const server = new VirtualServer(t);
  server.onHello = (stream) => stream.end(Code.Unavailable, elsewhere("b:7420"));
  for (const [redirect, hosts, error] of [
    [undefined, 1, /is on the server at b:7420/],
    [() => undefined, 1, /is on the server at b:7420/],
    [() => "http://b.test", 1, /has no TLS/],
    [() => "https://b.test", 5, /is on the server at b:7420/],
  ]) {
    server.streams = [];
    await assert.rejects(server.connect(GhostClient, { token: "secret", redirect }), error);
    assert.deepEqual(hostsOf(server), ["home.test", ...Array(hosts - 1).fill("b.test")]);
  }
});

test("when a world's server fails, the client asks the first address again", async (t) => {
  const server = new VirtualServer(t);
  let owner = "b";
  server.onHello = (stream, hello) => {
    if (stream.url.includes("home")) stream.end(Code.Unavailable, elsewhere(`${owner}:7420`));
    else server.welcome(stream, hello);
  };
  const redirect = (address) => `https://${address.split(":")[0]}.test`;
  const client = await server.connect(GhostClient, { redirect });
  owner = "c";
  server.stream.onclose();
  await server.run(1000);
  assert.deepEqual(
    [hostsOf(server), client.status],
    [["home.test", "b.test", "home.test", "c.test"], "connected"],
  );
});

test("a refused token is renewed once, and is never in the address", async (t) => {
  const server = new VirtualServer(t);
  const client = await server.connect(GhostClient, { token: (refused) => (refused ? "new" : "old") });
  server.onHello = (stream) => stream.end(Code.Unauthenticated, "the key was withdrawn");
  server.stream.end(Code.Unauthenticated, "the token has expired");
  assert.match((await server.settle(client.closed)).message, /withdrawn/);
  assert.deepEqual(
    server.streams.map(({ protocols }) => `${protocols}`),
    ["tactus.v1,bearer.old", "tactus.v1,bearer.new"],
  );
  assert.equal(server.stream.url, "wss://home.test/tactus.v1.PlayService/Play");
  await assert.rejects(
    server.connect(GhostClient, { token: "se cret" }),
    ({ message }) => !message.includes("cret"),
  );
});

test("connecting can time out or be cancelled", async (t) => {
  const server = new VirtualServer(t);
  server.silent = true;
  await assert.rejects(server.connect(GhostClient, { timeoutMs: 300 }), /no state came within 300 ms/);
  const abort = new AbortController();
  setTimeout(() => abort.abort(), 100);
  await assert.rejects(server.connect(GhostClient, { signal: abort.signal }), { code: Code.Canceled });
  await assert.rejects(server.connect(GhostClient, { signal: abort.signal }), { code: Code.Canceled });
  assert.deepEqual(
    server.streams.map(({ closeCode }) => closeCode),
    [1000, 1000],
  );
});

test("parts are joined, and a snapshot that lacks its baseline is acknowledged and replaced", async (t) => {
  const server = new VirtualServer(t);
  const [{ bytes }, , , fourth] = goldenSnapshots;
  server.onTick = () => {};
  server.onHello = (stream, hello) => {
    server.welcome(stream, hello, { schema: goldenSchema.subarray(0, 50), more: true });
    server.welcome(stream, hello, { schema: goldenSchema.subarray(50) });
    stream.snapshot({ sequence: 1n, packed: bytes.subarray(0, 3), more: true });
    stream.snapshot({ sequence: 1n, packed: bytes.subarray(3) });
  };
  const client = await server.connect(GhostClient);
  assert.deepEqual(client.world.get(1).position(), { x: 0.25, y: 0, z: 0 });
  assert.deepEqual(client.update().appearances, [{ id: 1, reason: "cameIntoView" }]);
  for (const sequence of [4n, 5n]) server.stream.snapshot({ sequence, packed: fourth.bytes });
  await server.run(600);
  assert.deepEqual([server.stream.got("fullState").length, client.status], [1, "connected"]);
  assert.ok(server.stream.requests.some(({ acknowledge }) => acknowledge === 5n));
});

test("what no server should send ends the client with the cause", async (t) => {
  const server = new VirtualServer(t);
  for (const [misbehave, cause] of [
    [(stream) => stream.deliver("null"), /not a status/],
    [(stream) => stream.deliver(Uint8Array.of(0xff).buffer), /not a PlayResponse/],
    [(stream) => stream.snapshot({ sequence: 1n }), /sent snapshot 1 after/],
    [(stream) => stream.snapshot({ packed: Uint8Array.of(0) }), /snapshot is damaged/],
    [(stream) => stream.say("pong", { tick: -1n }), /the tick -1/],
    [(stream) => stream.say("relayTicks", {}), /not for a ghost client/],
    [(stream) => server.welcome(stream, {}, { tickRate: 0 }), /tick rate 0/],
  ]) {
    const client = await server.connect(GhostClient);
    misbehave(server.stream);
    const { code, message } = await server.settle(client.closed);
    assert.match(message, cause);
    assert.equal(code, Code.DataLoss);
  }
});

test("bad calls are refused at once, and queues have limits", async (t) => {
  const server = new VirtualServer(t);
  await assert.rejects(server.connect(GhostClient, { player: 1.5 }), /player must be a whole number/);
  const spectator = await server.connect(GhostClient);
  assert.throws(() => spectator.sendInput({}), /a spectator cannot send input/);
  await assert.rejects(spectator.setMarker(1), /a spectator cannot send commands/);
  await server.settle(spectator.close());

  const client = await server.connect(GhostClient, { player: 1 });
  assert.throws(() => client.sendInput({ aim: Number.NaN }), /NaN at "aim"/);
  assert.throws(() => client.setView({ radius: -1 }), /radius/);
  await assert.rejects(client.sendCommand("Say", { text: "x".repeat(70_000) }), /Say can have at most/);
  for (let i = 0; i < 128; i++) client.sendCommand("Order").catch(() => {});
  await assert.rejects(client.sendCommand("Order"), { code: Code.ResourceExhausted });
  server.stream.snapshot({
    events: Array.from({ length: 16_390 }, (_, i) => ({ type: "Shot", tick: BigInt(i) })),
  });
  await server.run(100);
  const { events } = client.update();
  assert.deepEqual([events.length, events[0].tick, client.stats().missedEvents], [16_384, 6, 6]);
});

async function relayPlayer(t, options) {
  const server = new VirtualServer(t);
  server.onHello = (stream, hello) => {
    server.welcome(stream, hello);
    stream.say("relayState", { epoch: 1n, tick: BigInt(Math.floor(server.tick)) });
  };
  server.onTick = (stream) =>
    stream.say("relayTicks", { ticks: [{ tick: BigInt(Math.floor(server.tick)) }] });
  return { server, client: await server.connect(RelayClient, { player: 1, ...options }) };
}

test("a relay client speaks for every tick in time, and hands ticks over evenly", async (t) => {
  const { server, client } = await relayPlayer(t);
  server.latency = () => 10 + ((performance.now() * 7) % 40);
  await server.run(2000, () => client.update());
  const earlier = server.stream.got("input").length;
  client.sendInput(Uint8Array.of(5));
  const counts = new Set();
  await server.run(1000, () => counts.add(client.update().ticks.length));
  assert.deepEqual(counts, new Set([0, 1]));
  const inputs = server.stream.got("input").slice(earlier);
  assert.ok(inputs.length >= 28 && inputs.every(({ tick, at }) => tick > at));
  assert.deepEqual(
    inputs.filter(({ unchanged }) => !unchanged).map(({ opaque }) => [...opaque]),
    [[5]],
  );
  assert.deepEqual(client.inputAt(client.inputTick), Uint8Array.of(5));
  assert.throws(() => client.sendInput(new Uint8Array(1025)), /at most 1024 bytes, not 1025/);
});

test("a relay client that resumes sends the input that it holds, and none that it has let go", async (t) => {
  const { server, client } = await relayPlayer(t);
  const play = (ms) => server.run(ms, () => client.update());
  const greet = server.onHello;
  client.sendInput(Uint8Array.of(1));
  await play(500);
  server.onHello = server.onTick = () => {};
  server.stream.onclose();
  client.sendInput(Uint8Array.of(2));
  await play(200);
  client.sendInput(Uint8Array.of(3));
  await play(2000);
  greet(server.stream, server.stream.got("hello")[0]);
  await play(300);
  const sent = server.stream.got("input").filter(({ unchanged }) => !unchanged);
  assert.deepEqual(
    sent.map(({ opaque }) => [...opaque]),
    [[3]],
  );
});

test("a gap in a relay world's ticks ends the client", async (t) => {
  const { server, client } = await relayPlayer(t);
  server.tick += 5;
  assert.match((await server.settle(client.closed)).message, /the server sent tick \d+ after/);
});
