import { renameSync } from "node:fs";
import { join } from "node:path";
import { Server as BareServer } from "../web_client/server.mjs";

/** The real binary, and what the console's tests ask of it behind the page's back. */
export class Server extends BareServer {
  /** Ends every token so far. */
  replaceKeys() {
    this.run("token", "keygen", "new-keys.json");
    renameSync(join(this.folder, "new-keys.json"), join(this.folder, "keys.json"));
  }

  async example(wanted) {
    const examples = await (await fetch(`${this.url}/examples.json`)).json();
    return examples.find(({ name }) => name === wanted).scene;
  }

  world(id) {
    return this.api.worlds.getWorld({ name: `worlds/${id}` });
  }

  step(id, ticks) {
    return this.api.worlds.stepWorld({ name: `worlds/${id}`, ticks: BigInt(ticks) });
  }

  async worldNames() {
    return (await this.api.worlds.listWorlds({})).worlds.map(({ name }) => name.replace("worlds/", ""));
  }
}
