import { createSocket } from "node:dgram";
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

function oneWayDelays({ roundTripMs, jitterMs }) {
  return () => (roundTripMs + jitterMs * (2 * Math.random() - 1)) / 2;
}

/** Another address for a port of this machine. It adds `roundTripMs`, give or take `jitterMs`. */
export async function slowProxy(port, link) {
  const oneWayMs = oneWayDelays(link);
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

/** The same for UDP, where jitter reorders packets. Set its `serverPort` before the first one comes. */
export async function slowUdpProxy(link) {
  const oneWayMs = oneWayDelays(link);
  const near = createSocket("udp4");
  const farSockets = new Map();
  let isOpen = true;
  const later = (socket, packet, port) =>
    setTimeout(() => isOpen && socket.send(packet, port, "127.0.0.1"), oneWayMs());
  await once(near.bind(0, "127.0.0.1"), "listening");
  const proxy = {
    port: near.address().port,
    serverPort: 0,
    [Symbol.dispose]() {
      isOpen = false;
      for (const socket of [near, ...farSockets.values()]) socket.close();
    },
  };
  near.on("message", (packet, { port }) => {
    if (!farSockets.has(port)) {
      const far = createSocket("udp4", (answer) => later(near, answer, port));
      farSockets.set(port, far.bind(0, "127.0.0.1"));
    }
    later(farSockets.get(port), packet, proxy.serverPort);
  });
  return proxy;
}
