// The real binary, serving on free ports from a folder of its own.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { createServices, GhostClient } from "@tactus/client";

const TACTUS = resolve(process.env.TACTUS);
// Under `bazel run` this would make the command's relative paths mean the user's directory.
delete process.env.BUILD_WORKING_DIRECTORY;
export const PATIENCE_MS = 90_000;

export const example = (name) => readFileSync(`examples/scenes/${name}.yaml`, "utf8");

/** The arena, as fields of a CreateWorldRequest, with each of its files edited. */
export function arena(edit = (text) => text) {
  const read = (path) => ({ path, text: edit(readFileSync(`examples/arena/${path}`, "utf8")) });
  const includedFiles = readdirSync("examples/arena/prototypes").map((file) => read(`prototypes/${file}`));
  return { scene: read("arena.yaml").text, includedFiles };
}

/** Asks again and again until `find` gives something, and gives that. */
export async function until(find, intervalMs = 5) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(intervalMs)) {
    const found = await find();
    if (found) return found;
  }
  throw new Error(`this never came true: ${find}`);
}

/** Updates a client until a condition holds, and gives all its news. */
export async function updateUntil(client, holds) {
  const all = { appearances: [], events: [] };
  await until(async () => {
    if (client.status === "closed") throw await client.closed;
    const news = client.update();
    for (const kind of Object.keys(all)) all[kind] = all[kind].concat(news[kind]);
    return holds(all);
  });
  return all;
}

export class Server {
  folder = mkdtempSync(join(tmpdir(), "tactus-web-client-"));
  url;
  api;
  /** Of gRPC. */
  address;
  udpAddress;
  #flags;
  #process;
  #cleanups = [];

  /** With `tokens`, `api` is an admin's. */
  static async start({ demo = false, tokens = false, flags = [], program } = {}) {
    const server = new this();
    server.#flags = [...flags, ...(demo ? ["--demo"] : []), ...(tokens ? ["--token-keys", "keys.json"] : [])];
    if (tokens) server.run("token", "keygen", "keys.json");
    await server.resume(program);
    server.api = createServices({ url: server.url, token: tokens ? server.token("admin") : undefined });
    return server;
  }

  /** Starts it again, on the port that it had. */
  async resume(program = TACTUS) {
    const web = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const flags = ["--json", "--listen", "127.0.0.1:0", "--metrics", "off", "--web", web, "--data", "data"];
    const stdio = ["ignore", "pipe", "inherit"];
    this.#process = spawn(resolve(program), ["serve", "--log-level", "error", ...flags, ...this.#flags], {
      cwd: this.folder,
      stdio,
    });
    for await (const line of createInterface(this.#process.stdout)) {
      ({ web: this.url, address: this.address, udp: this.udpAddress } = JSON.parse(line));
      return;
    }
    throw new Error("the server did not start");
  }

  async stop(signal = "SIGTERM") {
    if (this.#process.kill(signal)) await once(this.#process, "exit");
  }

  run(...args) {
    return execFileSync(TACTUS, args, { cwd: this.folder, encoding: "utf8" }).trim();
  }

  token(role, ...flags) {
    return this.run("token", "create", "--token-keys", "keys.json", "--role", role, ...flags);
  }

  /** Gives the JSON of one PLAIN snapshot, which the command reads over gRPC. */
  watch(world, token) {
    writeFileSync(join(this.folder, "token"), token);
    return this.run(
      "watch",
      world,
      "--count",
      "1",
      "--json",
      "--server",
      this.address,
      "--token-file",
      "token",
    );
  }

  /** Gives the world's resource name. */
  async create(worldId, scene, paused = false) {
    return (await this.api.worlds.createWorld({ worldId, scene, paused })).name;
  }

  async connect(options, Client = GhostClient) {
    const client = await Client.connect({ url: this.url, timeoutMs: PATIENCE_MS, ...options });
    this.#cleanups.push(() => client.close());
    return client;
  }

  /** Updates a client until it shows the last frame of a paused world, and gives its news. */
  async catchUp(client, name) {
    const { epoch, frame } = await this.api.worlds.getWorld({ name });
    return updateUntil(client, () => client.epoch === Number(epoch) && client.world.frame === Number(frame));
  }

  /** Another address of the server, whose connections can be cut. Bytes take `delayMs` each way. */
  async proxy(delayMs = 0) {
    const sockets = new Set();
    const proxy = createServer((near) => {
      const far = connect(new URL(this.url).port, "127.0.0.1");
      for (const [from, to] of [
        [near, far],
        [far, near],
      ]) {
        sockets.add(from.setNoDelay());
        from.on("error", () => to.destroy());
        if (delayMs === 0) from.pipe(to);
        else {
          from.on("data", (bytes) => setTimeout(() => to.write(bytes), delayMs));
          from.on("end", () => setTimeout(() => to.end(), delayMs));
        }
      }
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    const cut = () => {
      for (const socket of sockets) socket.destroy();
    };
    this.#cleanups.push(cut, () => proxy.close());
    return { url: `http://127.0.0.1:${proxy.address().port}`, cut };
  }

  async [Symbol.asyncDispose]() {
    for (const cleanup of this.#cleanups.reverse()) await cleanup();
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }
}
