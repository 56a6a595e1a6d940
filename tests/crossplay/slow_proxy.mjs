import { once } from "node:events";
import { connect, createServer } from "node:net";

/** Passes on what `from` sends, each part after its own delay, and in order as TCP does. */
function forward(from, to, delayMs) {
  const waiting = [];
  const deliver = () => {
    while (waiting.length > 0 && waiting[0].due <= performance.now()) waiting.shift().act();
    if (waiting.length > 0) setTimeout(deliver, Math.max(0, waiting[0].due - performance.now()));
  };
  const later = (act) => {
    if (waiting.push({ due: performance.now() + delayMs(), act }) === 1) deliver();
  };
  from.on("data", (bytes) => later(() => to.write(bytes)));
  from.on("end", () => later(() => to.end()));
  from.on("error", () => later(() => to.destroy()));
}

/** Another address for a port of this machine. It adds `roundTripMs`, give or take `jitterMs`. */
export async function slowProxy(port, { roundTripMs, jitterMs }) {
  const oneWayMs = () => (roundTripMs + jitterMs * (2 * Math.random() - 1)) / 2;
  const options = { noDelay: true, allowHalfOpen: true };
  const sockets = new Set();
  const proxy = createServer(options, (near) => {
    const far = connect({ ...options, port, host: "127.0.0.1" });
    sockets.add(near).add(far);
    forward(near, far, oneWayMs);
    forward(far, near, oneWayMs);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return {
    address: `127.0.0.1:${proxy.address().port}`,
    [Symbol.dispose]() {
      for (const socket of sockets) socket.destroy();
      proxy.close();
    },
  };
}
