import assert from "node:assert/strict";
import { test } from "node:test";
import { crc32 } from "node:zlib";
import { RelayClient } from "@tactus/client";
import { Server, until } from "./server.mjs";

const SCENE = "tick_rate: 60\nplay: {modes: [relay], pacing: strict, input_timeout: 20s}\n";
/** Several messages' worth. */
const STATE_BYTES = 150_000;

/** A game whose state is a checksum of every input so far. */
class Game {
  tick = 0;
  sum = 0;
  sums = new Map();
  /** The last byte of each player's. */
  heard = new Map();
  loaded = [];
  desyncs = [];

  constructor(client) {
    this.client = client;
  }

  frame() {
    const { client } = this;
    const news = client.update();
    if (news.state) this.#load(news.state);
    for (const { tick, inputs } of news.ticks) {
      assert.equal(tick, ++this.tick);
      for (const { player, data } of inputs) {
        this.sum = crc32(Uint8Array.of(player, ...data), this.sum);
        this.heard.set(player, data[0]);
      }
      this.sums.set(tick, this.sum);
      if (tick % 5 === 0 && client.player !== undefined) client.sendChecksum(tick, this.sum);
    }
    if (news.wantsState)
      client.uploadState(this.tick, new Uint8Array(new Uint32Array(STATE_BYTES / 4).fill(this.sum).buffer));
    this.desyncs.push(...news.desyncs);
  }

  #load({ tick, data }) {
    this.tick = tick;
    this.sum = data.length === 0 ? 0 : Buffer.from(data).readUInt32LE(STATE_BYTES - 4);
    this.loaded.push(data.length);
  }
}

test("relay players agree, through a dropped socket, a late join and a repair", async () => {
  await using server = await Server.start();
  await server.create("chase", SCENE);
  const proxy = await server.proxy();
  const games = [];
  const join = async (options) => {
    games.push(new Game(await server.connect({ world: "chase", ...options }, RelayClient)));
    return games.at(-1);
  };
  const playUntil = (holds) =>
    until(() => {
      for (const game of games) game.frame();
      return holds();
    });
  const assertAgree = async () => {
    const tick = Math.max(...games.map((game) => game.tick)) + 10;
    await playUntil(() => games.every((game) => game.sums.has(tick)));
    assert.equal(new Set(games.map((game) => game.sums.get(tick))).size, 1);
  };

  const [first, second] = [
    await join({ player: 1, url: proxy.url }),
    await join({ player: 2, paced: false }),
  ];
  first.client.sendInput(Uint8Array.of(11));
  second.client.sendInput(Uint8Array.of(22));
  await playUntil(() => first.heard.get(2) === 22 && second.heard.get(1) === 11);
  await assertAgree();

  proxy.cut();
  first.client.sendInput(Uint8Array.of(33));
  await playUntil(() => second.heard.get(1) === 33);
  await assertAgree();
  assert.equal(first.client.stats().reconnects, 1);

  const [third] = [await join({ player: 3 }), await join({})];
  await assertAgree();
  assert.deepEqual(
    games.flatMap((game) => game.desyncs),
    [],
  );
  const loads = third.loaded.length;
  third.sum = (third.sum + 1) >>> 0;
  await playUntil(() => third.loaded.length > loads);
  const [{ tick, majority }] = third.desyncs;
  assert.deepEqual([majority, third.loaded.at(-1)], [BigInt(first.sums.get(tick)), STATE_BYTES]);
  await assertAgree();
});
