// The npm package turns values into lanes by itself. Release 1's sends JSON for the server to read, so it is the judge.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { scratchFolder } from "../../clients/web/build/tools.mjs";
import { Server, updateUntil } from "../web_client/server.mjs";

const folder = scratchFolder();
execFileSync("tar", ["-xzf", "tests/compat/release1/tactus-client.tgz", "-C", folder]);
const { GhostClient: ReleasedClient } = await import(`${folder}/package/dist/index.js`);

/** A server, with a player of today's package and one of release 1's. */
async function start() {
  const server = await Server.start();
  await server.create("zoo", readFileSync("tests/zoo/zoo.yaml", "utf8"));
  const today = await server.connect({ world: "zoo", player: 1 });
  const released = await server.connect({ world: "zoo", player: 2 }, ReleasedClient);
  return { server, today, released };
}

/** Sends the commands, and gives the fields that the world sends back to a watcher. */
async function echo(sender, watcher, commands) {
  const echoes = ({ events }) =>
    events.filter(({ type, status }) => type === "Echoed" && status === "confirmed");
  await Promise.all(commands.map((fields) => sender.sendCommand("Echo", fields)));
  const news = await updateUntil(watcher, (news) => echoes(news).length === commands.length);
  return echoes(news).map(({ fields }) => fields);
}

const eachOf = (record, values) =>
  Object.entries(values).flatMap(([name, forms]) => forms.map((form) => ({ [record]: { [name]: form } })));

const GOOD = [
  {},
  { chest: {} },
  ...eachOf("chest", {
    prize: [{}, { count: 2 }, { rare: "on" }],
    weight: [null, "0.1"],
    twice: [null, 3],
    labels: [[], null, [null], [["é", 7], []]],
    motto: ["", true],
  }),
  ...eachOf("all", {
    i64: [-9e9, "-9223372036854775808", " 7"],
    u64: ["18446744073709551615"],
    fixed: [0.1, -1.5, "140737488355327", 2 ** -17, -(2 ** -17), 1e-9, "1e-3"],
    vec2: [[1, 2], { y: 2, x: 1 }, "1, 2"],
    vec3: [
      [1, 2],
      ["0.5", 2, -3],
    ],
    span: [0.3, 1 / 3, "1m30s", "250ms", "2"],
    entity: [1, "1"],
    prototype: ["Exhibit"],
    weapon: ["Club", null],
    target: [1, null],
    box: [{ min: [-1, -2], max: [1, 2, 3] }],
    loot: [[null, { rare: true }], [{}]],
    angle: [270, -90, 720.5, 0.1, "0.25turn", "1rad"],
    i8: [-128],
    u32: [4294967295],
    flag: [true, "No"],
    team: ["green", "Blue"],
    text: ["añb€cdef", 1.5, null],
  }),
];

const BAD = eachOf("all", {
  box: [{ min: [1, 2] }],
  loot: [[{ count: 10 }], [null, null, null]],
  i8: [128, 0.5],
  u32: [-1],
  flag: [1],
  team: [1, "pink"],
  text: ["twelve bytes"],
  weapon: ["Grunt"],
});

test("a command's values mean what they meant to release 1's package", async () => {
  const { server, today, released } = await start();
  await using _ = server;
  const now = await echo(today, today, GOOD);
  assert.deepEqual(now, await echo(released, today, GOOD));
  // The field's default is rare, and the record's own is not.
  assert.deepEqual(now[GOOD.findIndex(({ chest }) => chest?.prize?.count)].chest.prize, {
    count: 2,
    rare: false,
  });
});

test("values that were refused still are", async () => {
  const { server, today } = await start();
  await using _ = server;
  for (const [i, fields] of BAD.entries()) {
    // The server ends its stream over each.
    const released = await server.connect({ world: "zoo", player: 10 + i }, ReleasedClient);
    for (const client of [today, released])
      await assert.rejects(
        client.sendCommand("Echo", fields),
        /invalid_argument|not_found/,
        JSON.stringify(fields),
      );
  }
});

test("a ghost's fields read as they do in release 1's package", async () => {
  const { server, ...clients } = await start();
  await using _ = server;
  const seen = [];
  for (const client of Object.values(clients)) {
    await updateUntil(client, () => client.world.ghosts("Everything").length === 1);
    seen.push(client.world.ghosts("Everything")[0].components());
  }
  assert.equal(seen[0].Everything.fields.text, "añb€cdef");
  assert.deepEqual(seen[0], seen[1]);
});
