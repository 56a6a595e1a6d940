import { once } from "node:events";
import { connect, createServer } from "node:net";

/** Another address of a server. It delays each byte, and can hold back all that goes to the server. */
export class SlowLink {
  url;
  #listener;
  #sockets = new Set();
  /** What is to be done on `release`, in order. Undefined while requests pass. */
  #held;

  /** `delayMs` is for each way. */
  static async to(server, delayMs) {
    const link = new SlowLink();
    link.#listener = createServer((near) => {
      const far = connect(new URL(server.url).port, "127.0.0.1");
      const later = (act) => setTimeout(act, delayMs);
      link.#forward(near, far, (act) => (link.#held ? link.#held.push(() => later(act)) : later(act)));
      link.#forward(far, near, later);
    });
    await once(link.#listener.listen(0, "127.0.0.1"), "listening");
    link.url = `http://127.0.0.1:${link.#listener.address().port}`;
    return link;
  }

  holdRequests() {
    this.#held = [];
  }

  release() {
    for (const send of this.#held) send();
    this.#held = undefined;
  }

  /** Breaks the connections that are open. */
  cut() {
    for (const socket of this.#sockets) socket.destroy();
  }

  #forward(from, to, schedule) {
    this.#sockets.add(from.setNoDelay());
    from.on("data", (bytes) => schedule(() => to.write(bytes)));
    from.on("close", () => schedule(() => to.end()));
    from.on("error", () => from.destroy());
  }

  [Symbol.dispose]() {
    this.#listener.close();
    this.cut();
  }
}
