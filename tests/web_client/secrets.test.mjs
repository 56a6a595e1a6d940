import assert from "node:assert/strict";
import { test } from "node:test";
import { arena, Server, updateUntil } from "./server.mjs";

const SQUAD = `
dimensions: 2
seed: 981
prototypes:
  - {type: entity, id: Unit, components: [{type: Position}, {type: Velocity}, {type: Ghost}, {type: Seek}]}
spawn:
  - prototype: Unit
    components:
      - {type: GhostOwner, player: 1}
      - {type: Seek, target: [900, 700]}
      - {type: PathPoints, items: [[500, 600]]}
`;

const seatToken = (server, world, player, team) =>
  server.token("player", "--world", world, "--player", `${player}`, "--team", `${team}`);

test("a unit's orders reach its owner and team alone, and it is only its owner's", async () => {
  await using server = await Server.start({ tokens: true });
  await server.create("squad", SQUAD);
  const tokens = [
    seatToken(server, "squad", 1, 1),
    seatToken(server, "squad", 2, 1),
    seatToken(server, "squad", 3, 2),
    server.token("spectator", "--world", "squad"),
  ];
  const seen = [];
  for (const token of tokens) {
    const client = await server.connect({ world: "squad", token });
    await updateUntil(client, () => client.world.ghosts("Seek").length === 1);
    const [unit] = client.world.ghosts("Seek");
    seen.push([unit.fields("Seek").target[0], unit.has("PathPoints"), unit.owned]);
  }
  assert.deepEqual(seen, [
    [900, true, true],
    [900, true, false],
    [0, false, false],
    [0, false, false],
  ]);
  const plain = server.watch("squad", tokens[3]);
  assert.match(plain, /"Seek"/);
  assert.doesNotMatch(plain, /PathPoints|\[ *900,/);
});

test("the shots of fighters that only a team sees reach that team alone", async () => {
  await using server = await Server.start({ tokens: true });
  const hide = (text) =>
    text.replace(
      "- type: Bot\n      aim_error: 2",
      "- {type: Ghost, visible_to: team}\n    - {type: GhostTeam, team: 1}\n    $&",
    );
  const { name } = await server.api.worlds.createWorld({ worldId: "fog", paused: true, ...arena(hide) });
  const clients = [
    await server.connect({ world: "fog", token: seatToken(server, "fog", 1, 1) }),
    await server.connect({ world: "fog", token: seatToken(server, "fog", 2, 2) }),
    await server.connect({ world: "fog", token: server.token("spectator", "--world", "fog") }),
  ];
  await server.api.worlds.stepWorld({ name, ticks: 300 });
  const news = [];
  for (const client of clients) news.push((await server.catchUp(client, name)).events);

  const rookies = clients[0].world.ghosts("Health").filter(({ prototype }) => prototype === "Rookie");
  const namesARookie = ({ fields }) =>
    [fields.shooter, fields.victim, fields.attacker, fields.killer].some((id) =>
      rookies.some((rookie) => rookie.id === id),
    );
  const [all, ...others] = news;
  const open = all.filter((event) => !namesARookie(event));
  assert.ok(open.length > 0 && open.length < all.length);
  // Each client numbers its own.
  const unnumbered = (events) => events.map(({ id, ...rest }) => rest);
  for (const events of others) assert.deepEqual(unnumbered(events), unnumbered(open));
});
