import assert from "node:assert/strict";
import { test } from "node:test";
import { Code, createServices } from "@tactus/client";
import { example, Server, until, updateUntil } from "./server.mjs";

test("a token gives its seat and no more, and one that expires is renewed", async () => {
  await using server = await Server.start({ tokens: true });
  const name = await server.create("play", example("playground"));
  const player = (...flags) => server.token("player", "--world", "play", "--player", "7", ...flags);
  const spectator = server.token("spectator", "--world", "play");
  await assert.rejects(server.connect({ world: "play" }), { code: Code.Unauthenticated });
  await assert.rejects(server.connect({ world: "play", token: player(), player: 8 }), {
    code: Code.PermissionDenied,
  });
  await assert.rejects(createServices({ url: server.url, token: spectator }).worlds.pauseWorld({ name }), {
    code: Code.PermissionDenied,
  });
  assert.equal((await server.connect({ world: "play", token: spectator })).player, undefined);

  let token = player("--expires-in", "3s");
  const renew = (refused) => {
    if (refused) token = player();
    return token;
  };
  const first = token;
  const client = await server.connect({ world: "play", token: renew });
  const body = () => client.world.ghosts("PlayerBody").find(({ owned }) => owned);
  await updateUntil(client, body);
  const { id } = body();
  await until(() => token !== first && client.status === "connected");
  await client.setMarker(id);
  client.update();
  assert.deepEqual([client.player, body().id], [7, id]);
});

test("a refused token is renewed once, and a client that can get no other ends", async () => {
  await using server = await Server.start({ tokens: true });
  await server.create("play", example("playground"));
  const spectator = (...flags) => server.token("spectator", "--world", "play", ...flags);
  const asked = [];
  const asking = (answer) => (refused) => {
    asked.push(refused);
    return answer(refused);
  };
  await server.connect({ world: "play", token: asking((refused) => (refused ? spectator() : "stale")) });
  await assert.rejects(server.connect({ world: "play", token: asking(() => "stale") }), {
    code: Code.Unauthenticated,
  });
  assert.deepEqual(asked.splice(0), [false, true, false, true]);
  await assert.rejects(
    server.connect({ world: "play", token: "se cret" }),
    ({ message }) => !message.includes("cret"),
  );

  const brief = spectator("--expires-in", "3s");
  const clients = await Promise.all(
    [brief, asking(() => brief)].map((token) => server.connect({ world: "play", token })),
  );
  for (const { closed } of clients) assert.equal((await closed).code, Code.Unauthenticated);
  assert.deepEqual(asked, [false, true]);
});

test("a token function can take longer than an attempt to resume does", async (t) => {
  await using server = await Server.start({ tokens: true });
  await server.create("play", example("playground"));
  const player = (...flags) => server.token("player", "--world", "play", "--player", "7", ...flags);
  const login = Promise.withResolvers();
  let prompts = 0;
  const token = (refused) => {
    if (!refused) return player("--expires-in", "3s");
    prompts++;
    return login.promise;
  };
  const client = await server.connect({ world: "play", token });
  await until(() => prompts > 0);

  const clock = performance.now.bind(performance);
  let skippedMs = 0;
  t.mock.method(performance, "now", () => clock() + skippedMs);
  await updateUntil(client, () => {
    skippedMs += 500;
    return skippedMs >= 25_000;
  });
  login.resolve(player());
  await updateUntil(client, () => client.status === "connected");
  assert.equal(prompts, 1);
});
