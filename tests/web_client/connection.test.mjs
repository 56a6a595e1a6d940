import assert from "node:assert/strict";
import { test } from "node:test";
import { Code } from "@tactus/client";
import { example, Server, until, updateUntil } from "./server.mjs";

const SCENE = example("playground");

/**
 * A WebSocket class that plays the servers under .test itself, each of which ends a stream with `textFor(host)`, or stays
 * silent without one. `hosts` lists where each stream went.
 */
function scripted(textFor) {
  const hosts = [];
  const closeCodes = [];
  function Socket(url, protocols) {
    const { host } = new URL(url);
    hosts.push(host);
    if (!host.endsWith(".test")) return new WebSocket(url, protocols);
    const socket = { OPEN: 1, readyState: 1, bufferedAmount: 0 };
    socket.send = () => textFor(host) && setImmediate(() => socket.onmessage({ data: textFor(host) }));
    socket.close = (code) => closeCodes.push(code) && setImmediate(() => socket.onclose());
    setImmediate(() => socket.onopen());
    return socket;
  }
  return { Socket, hosts, closeCodes };
}

const elsewhere = (address) =>
  JSON.stringify({ code: Code.Unavailable, message: `world 'play' is on the server at ${address}` });

test("with no update, a client pings, resumes, settles its commands and reports each status", async () => {
  await using server = await Server.start();
  await server.create("play", SCENE);
  const proxy = await server.proxy(5);
  const statuses = [];
  const onStatus = (status, cause) => statuses.push([status, cause?.code]);
  const client = await server.connect({ url: proxy.url, world: "play", player: 1, onStatus });
  const { tick } = client.world;
  await until(() => client.stats().roundTripMs >= 5 && client.stats().snapshots > client.limits.window);
  proxy.cut();
  await assert.rejects(client.setMarker(999), { code: Code.NotFound });
  assert.equal(client.world.tick, tick);

  const lost = assert.rejects(client.resetMarkers(), /ResetMarkers may or may not have been applied/);
  await Promise.all([client.close(), lost]);
  assert.deepEqual(statuses, [
    ["reconnecting", Code.Unavailable],
    ["connected", undefined],
    ["closed", Code.Canceled],
  ]);
  await assert.rejects(client.resetMarkers(), { code: Code.Canceled });
  client.sendInput({});
  client.update();
  assert.deepEqual(client.update(), { appearances: [], events: [] });
});

test("closing sends what was waiting for room", async () => {
  await using server = await Server.start();
  await server.create("play", SCENE);
  let [bufferedAmount, sent] = [0, 0];
  class Congested extends WebSocket {
    get bufferedAmount() {
      return bufferedAmount;
    }
    send(bytes) {
      if (Buffer.from(bytes).includes("ResetMarkers")) sent++;
      super.send(bytes);
    }
  }
  const client = await server.connect({ world: "play", player: 1, WebSocket: Congested });
  bufferedAmount = 1 << 20;
  const command = client.resetMarkers();
  assert.equal(sent, 0);
  await Promise.allSettled([client.close(), command]);
  assert.equal(sent, 1);
});

test("a client gives up after `reconnectMs`, and at once without `reconnect`", async () => {
  await using server = await Server.start();
  await server.create("play", SCENE);
  const statuses = [[], []];
  const clients = await Promise.all(
    [{ reconnectMs: 200 }, { reconnect: false }].map((options, i) =>
      server.connect({ world: "play", onStatus: (status) => statuses[i].push(status), ...options }),
    ),
  );
  await server.stop();
  for (const { closed } of clients) assert.equal((await closed).code, Code.Unavailable);
  assert.deepEqual(statuses, [["reconnecting", "closed"], ["closed"]]);
});

test("a world is followed only to a server that `redirect` names, and not for ever or out of TLS", async () => {
  await using server = await Server.start();
  await server.create("play", SCENE);
  const module = `${server.url}/tactus.wasm`;
  for (const [redirect, follows, error] of [
    [undefined, 0, /is on the server at b:7420/],
    [() => undefined, 0, /is on the server at b:7420/],
    [() => "http://b.test", 0, /has no TLS/],
    [() => "https://b.test", 4, /is on the server at b:7420/],
  ]) {
    const { Socket, hosts } = scripted(() => elsewhere("b:7420"));
    const options = {
      url: "https://home.test",
      world: "play",
      token: "secret",
      module,
      redirect,
      WebSocket: Socket,
    };
    await assert.rejects(server.connect(options), error);
    assert.deepEqual(hosts, ["home.test", ...Array(follows).fill("b.test")]);
  }

  // When the world's server fails, the first address is asked again.
  const [proxy, { Socket, hosts }] = [await server.proxy(), scripted(() => elsewhere(owner))];
  let owner = "b:7420";
  const redirect = (address) => ({ "b:7420": proxy.url, "c:7420": server.url })[address];
  const client = await server.connect({
    url: "http://home.test",
    world: "play",
    module,
    redirect,
    WebSocket: Socket,
  });
  owner = "c:7420";
  proxy.cut();
  await updateUntil(client, () => client.stats().reconnects === 1);
  assert.deepEqual(hosts, ["home.test", new URL(proxy.url).host, "home.test", new URL(server.url).host]);
});

test("connecting can time out, be cancelled or meet nonsense, and a bad option is refused by name", async () => {
  await using server = await Server.start();
  await server.create("play", SCENE);
  const module = await WebAssembly.compileStreaming(fetch(`${server.url}/tactus.wasm`));
  const connect = ({ Socket }, options) =>
    server.connect({ url: "http://home.test", world: "play", module, WebSocket: Socket, ...options });
  const silent = scripted(() => undefined);
  const abort = new AbortController();
  const cancelled = assert.rejects(connect(silent, { signal: abort.signal }), { code: Code.Canceled });
  await until(() => silent.hosts.length === 1);
  abort.abort();
  await cancelled;
  await assert.rejects(connect(silent, { signal: abort.signal }), { code: Code.Canceled });
  assert.deepEqual([silent.hosts.length, silent.closeCodes], [1, [1000]]);
  await assert.rejects(connect(silent, { timeoutMs: 100 }), /no state came within 100 ms/);
  for (const nonsense of ["null", Uint8Array.of(0xff).buffer])
    await assert.rejects(connect(scripted(() => nonsense)), { code: Code.DataLoss });

  for (const [name, value] of Object.entries({
    player: 1.5,
    resumeToken: "short",
    maxExtrapolationMs: -1,
    maxSnapshotBytes: 2 ** 40,
    ownGhosts: "guessed",
    timeoutMs: 0,
  })) {
    await assert.rejects(connect(silent, { [name]: value }), {
      code: Code.InvalidArgument,
      message: RegExp(name),
    });
  }
  await assert.rejects(connect(silent, { view: { radius: -1 } }), /radius/);

  const closing = new AbortController();
  const client = await server.connect({ world: "play", signal: closing.signal });
  closing.abort();
  assert.equal((await client.closed).code, Code.Canceled);
});
