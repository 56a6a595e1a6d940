// One arena, played at once by every kind of client, over a slow and uneven link.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { launchChromium } from "../console/chromium.mjs";
import { Server } from "../web_client/server.mjs";
import { slowProxy, slowUdpProxy } from "./slow_proxy.mjs";

const LINK = { roundTripMs: 150, jitterMs: 30 };
const SECONDS = 20;
const WORLD = "match";
const TICK_RATE = 30;

const given = (variable) => resolve(process.env[variable]);
const portOf = (address) => Number(address.split(":").at(-1));

/** Runs a program, and gives the JSON that it prints. */
async function report(command, args, env = {}) {
  const options = { env: { ...process.env, ...env }, timeout: 240_000 };
  return JSON.parse((await promisify(execFile)(command, args.map(String), options)).stdout);
}

/** A Windows of its own, which is booted before the match. */
function startWine(folder) {
  mkdirSync(folder);
  const env = { WINEPREFIX: folder, WINEDEBUG: "-all", WINEDLLOVERRIDES: "mscoree=;mshtml=" };
  const run = (command, flag) =>
    execFileSync(command, [flag], { env: { ...process.env, ...env }, stdio: "ignore" });
  run("wineserver", "--persistent");
  run("wineboot", "--init");
  return { env, [Symbol.dispose]: () => run("wineserver", "--kill") };
}

/** Runs in the page. */
async function playInBrowser({ world, player, seconds }) {
  const { SimulationClient } = await import("/tactus-client.js");
  const client = await SimulationClient.connect({ url: location.origin, world, player, mode: "rollback" });
  const xs = [];
  for (const start = performance.now(); performance.now() - start < seconds * 1000; ) {
    const radians = (performance.now() - start) / 1000;
    client.sendInput({
      move: [Math.cos(radians), Math.sin(radians)],
      aim: (radians * 100) % 360,
      fire: true,
    });
    client.update(await new Promise(requestAnimationFrame));
    const fighter = client.world.ghosts("Health").find(({ owned }) => owned);
    if (fighter) xs.push(fighter.position().x);
  }
  const { hashChecks, desyncs, rollbacks, roundTripMs } = client.stats();
  await client.close();
  const moved = Math.max(...xs) - Math.min(...xs) > 1;
  return { hash_checks: hashChecks, desyncs, rollbacks, round_trip_ms: roundTripMs, moved };
}

/** Notes what the server itself says of each player: how far it walked, and how often it fired. */
function watch(spectator, seats) {
  const seen = seats.map(() => ({ walked: 0, shots: 0 }));
  let ticksTogether = 0;
  let lastTick = 0;
  const timer = setInterval(() => {
    const { events } = spectator.update();
    const fighters = spectator.world.ghosts("Health", "GhostOwner");
    for (const fighter of fighters) {
      const notes = seen[seats.indexOf(Number(fighter.fields("GhostOwner").player))];
      const { x, y } = fighter.position();
      const step = Math.hypot(x - notes.x, y - notes.y);
      // A longer one is a jump to a spawn point.
      if (step < 3) notes.walked += step;
      Object.assign(notes, { x, y });
      notes.shots += events.filter(
        ({ type, fields }) => type === "Shot" && Number(fields.shooter) === fighter.id,
      ).length;
    }
    if (fighters.length === seats.length) ticksTogether += spectator.world.tick - lastTick;
    lastTick = spectator.world.tick;
  }, 100);
  return { seen, ticksTogether: () => ticksTogether, [Symbol.dispose]: () => clearInterval(timer) };
}

test("C on Linux and Windows, C# on .NET and Mono, a browser and C++ share one arena with no desync", async (t) => {
  using udp = await slowUdpProxy(LINK);
  await using server = await Server.start({ flags: ["--udp-advertise", `:${udp.port}`] });
  udp.serverPort = portOf(server.udpAddress);
  using wine = startWine(join(server.folder, "wine"));
  await using browser = await launchChromium();
  using web = await slowProxy(portOf(server.url), LINK);
  using grpc = await slowProxy(portOf(server.address), LINK);
  const url = `http://${web.address}`;
  const page = await browser.newPage();
  await page.goto(`${url}/examples.json`);
  server.run("world", "create", WORLD, resolve("examples/arena/arena.yaml"), "--server", server.address);

  const args = (player, mode) => [url, WORLD, player, mode, SECONDS];
  const botFlags = ["--json", "--server", grpc.address, "--seconds", SECONDS, "--first-player"];
  const clients = {
    "C on Linux": (player) => report(given("LINUX_PLAYER"), args(player, "rollback")),
    "C on Windows": (player) =>
      report("wine", [given("WINDOWS_PLAYER"), ...args(player, "rollback")], wine.env),
    "C# on .NET": (player) => report(given("DOTNET_PLAYER"), args(player, "rollback")),
    "C# on Mono": (player) => report(given("MONO_PLAYER"), args(player, "lockstep")),
    Chromium: (player) => page.evaluate(playInBrowser, { world: WORLD, player, seconds: SECONDS }),
    "C++ over gRPC": (player) => report(given("TACTUS"), ["bots", WORLD, ...botFlags, player]),
  };
  const names = Object.keys(clients);
  const seats = names.map((_, index) => index + 1);
  using watcher = watch(await server.connect({ world: WORLD }), seats);
  // All are left to end, so that one's failure leaves no other running.
  const results = await Promise.allSettled(names.map((client, index) => clients[client](seats[index])));

  for (const [index, { value: played, reason }] of results.entries()) {
    assert.ifError(reason);
    const { walked, shots } = watcher.seen[index];
    const { hash_checks, desyncs, rollbacks, round_trip_ms } = played;
    const summary = `${names[index]}: ${JSON.stringify({ hash_checks, desyncs, rollbacks, round_trip_ms, walked, shots })}`;
    t.diagnostic(summary);
    assert.ok(hash_checks >= SECONDS / 4 && desyncs === 0, summary);
    assert.ok(round_trip_ms >= LINK.roundTripMs - LINK.jitterMs, summary);
    // `bots` does not say whether it moved, so for it the server's word alone counts.
    assert.ok(walked > 5 && shots > 0 && played.moved !== false, summary);
    if (names[index].startsWith("C on")) assert.ok(played.used_datagrams, summary);
    if (names[index] !== "C# on Mono") assert.ok(rollbacks > 0, summary);
  }
  const { desyncCount } = await server.api.worlds.getWorld({ name: `worlds/${WORLD}` });
  const together = watcher.ticksTogether() / TICK_RATE;
  t.diagnostic(`all were seated together for ${together.toFixed(1)} s`);
  assert.ok(together >= SECONDS / 4);
  assert.equal(Number(desyncCount), 0);
});
