import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { create, toBinary } from "@bufbuild/protobuf";
import { Code, createServices } from "@tactus/client";
import { WorldSchema } from "@tactus/client/api";

async function serverThatAccepts(t, token) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(`${request.url} ${request.headers.authorization}`);
    if (request.headers.authorization === `Bearer ${token}`) {
      response.writeHead(200, { "content-type": "application/proto" });
      response.end(toBinary(WorldSchema, create(WorldSchema, { tick: 7n })));
    } else {
      response.writeHead(401, { "content-type": "application/json" });
      response.end(JSON.stringify({ code: "unauthenticated", message: "the token has expired" }));
    }
  }).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  return { url: `http://127.0.0.1:${server.address().port}/game/`, seen };
}

test("a call whose token is refused is made again with a fresh one", async (t) => {
  const { url, seen } = await serverThatAccepts(t, "new");
  const { worlds } = createServices({ url, token: async (refused) => (refused ? "new" : "old") });
  assert.equal((await worlds.getWorld({ name: "worlds/a" })).tick, 7n);
  const path = "/game/tactus.v1.WorldService/GetWorld";
  assert.deepEqual(seen, [`${path} Bearer old`, `${path} Bearer new`]);
});

test("a fixed token is tried once", async (t) => {
  const { url, seen } = await serverThatAccepts(t, "new");
  await assert.rejects(createServices({ url, token: "old" }).worlds.getWorld({}), {
    code: Code.Unauthenticated,
    rawMessage: "the token has expired",
  });
  assert.equal(seen.length, 1);
});

test("an address with no scheme is refused by name", () => {
  assert.throws(() => createServices({ url: "localhost:7421" }), /"localhost:7421" is not an http/);
});

test("a call follows a world only to a server that `redirect` names", async (t) => {
  const { url, seen } = await serverThatAccepts(t, "key");
  const moved = { code: "unavailable", message: "world 'a' is on the server at b:7420" };
  const options = {
    url: "http://home.test",
    token: "key",
    fetch: async (to, init) => (to.startsWith(url) ? fetch(to, init) : Response.json(moved, { status: 503 })),
  };
  await assert.rejects(createServices(options).worlds.getWorld({}), /is on the server at b:7420/);
  const { worlds } = createServices({ ...options, redirect: (address) => ({ "b:7420": url })[address] });
  assert.equal((await worlds.getWorld({})).tick, 7n);
  assert.deepEqual(seen, ["/game/tactus.v1.WorldService/GetWorld Bearer key"]);
});
