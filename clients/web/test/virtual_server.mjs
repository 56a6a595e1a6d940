// A scripted server behind the WebSocket and fetch options, on a clock that only the test moves.
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { PlayRequestSchema, PlayResponseSchema } from "@tactus/client/api";
import { goldenSchema } from "./golden.mjs";

export const TICK_RATE = 30;

/** A PACKED snapshot with no baseline and no ghost. */
function emptySnapshot(tick) {
  const quotient = tick >> 1;
  const extra = 31 - Math.clz32(quotient);
  const bitsOf = (value, count) => Array.from({ length: count }, (_, i) => (value >> i) & 1);
  const high = quotient === 0 ? [1] : [...bitsOf(0, extra + 1), 1, ...bitsOf(quotient, extra)];
  const bits = [0, 0, 0, ...high, tick & 1, 1, 0, 1, 0];
  const bytes = new Uint8Array(Math.ceil(bits.length / 8));
  for (const [i, bit] of bits.entries()) bytes[i >> 3] |= bit << (i & 7);
  return bytes;
}

/** One stream, as the server has it. */
class Stream {
  OPEN = 1;
  readyState = 0;
  bufferedAmount = 0;
  requests = [];
  closeCode;
  #server;
  #sequence = 0n;
  #lastArrival = 0;

  constructor(server, url, protocols) {
    Object.assign(this, { url, protocols });
    this.#server = server;
    server.streams.push(this);
    setTimeout(() => {
      this.readyState = this.OPEN;
      this.onopen();
    }, 1);
  }

  /** What the client sent of one kind, each with the server's tick when it came. */
  got(kind) {
    return this.requests
      .filter(({ message }) => message.case === kind)
      .map(({ message, at }) => ({ ...message.value, at }));
  }

  send(bytes) {
    setTimeout(() => this.#handle(fromBinary(PlayRequestSchema, bytes)), this.#server.latency());
  }

  close(code) {
    this.readyState = 3;
    this.closeCode ??= code;
    setTimeout(() => this.onclose(), 1);
  }

  /** In order, as over TCP. */
  deliver(data) {
    this.#lastArrival = Math.max(this.#lastArrival + 0.001, performance.now() + this.#server.latency());
    this.#server.inFlight.push({ at: this.#lastArrival, arrive: () => this.onmessage({ data }) });
  }

  say(kind, value) {
    this.deliver(
      toBinary(PlayResponseSchema, create(PlayResponseSchema, { message: { case: kind, value } })).buffer,
    );
  }

  snapshot(more = {}) {
    const packed = emptySnapshot(Math.floor(this.#server.tick));
    this.say("snapshot", { sequence: ++this.#sequence, epoch: this.#server.epoch, packed, ...more });
  }

  end(code, message) {
    this.deliver(JSON.stringify({ code, message }));
  }

  #handle(request) {
    const server = this.#server;
    const { epoch, tick } = server;
    this.requests.push({ ...request, at: tick });
    if (server.silent) return;
    const { case: kind, value } = request.message;
    if (kind === "hello") server.onHello(this, value);
    if (kind === "ping") {
      const tickFraction = Math.floor((tick % 1) * 65536);
      this.say("pong", { clientTime: value.clientTime, epoch, tick: BigInt(Math.floor(tick)), tickFraction });
    }
  }
}

export class VirtualServer {
  streams = [];
  inFlight = [];
  epoch = 1n;
  tick = 100;
  /** How fast its clock runs, against the client's. */
  pace = 1;
  silent = false;
  latency = () => 20;
  onHello = (stream, hello) => this.welcome(stream, hello);
  onTick = (stream) => stream.snapshot();
  #timers;
  #now = 0;

  constructor(t) {
    t.mock.timers.enable({ apis: ["setTimeout"] });
    this.#timers = t.mock.timers;
    // A mock would record each of its many calls.
    performance.now = () => this.#now;
    t.after(() => delete performance.now);
  }

  get stream() {
    return this.streams.at(-1);
  }

  welcome(stream, { player }, more = {}) {
    const limits = { acknowledgeEvery: 4, maxMessagesPerSecond: 360, holdSeatMs: 30_000 };
    const tick = BigInt(Math.floor(this.tick));
    stream.say("welcome", {
      epoch: this.epoch,
      tickRate: TICK_RATE,
      limits,
      schema: goldenSchema,
      tick,
      player,
      ...more,
    });
    stream.welcomed = true;
  }

  /** Lets time pass, and calls `frame` about 60 times a second. */
  async run(ms, frame = () => {}) {
    for (const end = this.#now + ms; this.#now < end; ) {
      this.#now += 2;
      const before = Math.floor(this.tick);
      this.tick += (2 * TICK_RATE * this.pace) / 1000;
      const { stream } = this;
      if (Math.floor(this.tick) > before && stream?.welcomed && !this.silent) this.onTick(stream);
      this.#timers.tick(2);
      const due = this.inFlight.filter(({ at }) => at <= this.#now);
      this.inFlight = this.inFlight.filter(({ at }) => at > this.#now);
      for (const { arrive } of due) arrive();
      if (this.#now % 16 !== 0) continue;
      await new Promise(setImmediate);
      frame();
    }
  }

  /** Lets time pass until a promise settles. */
  async settle(promise) {
    let settled = false;
    const done = () => {
      settled = true;
    };
    promise.then(done, done);
    for (let i = 0; i < 5000 && !settled; i++) await this.run(16);
    if (!settled) throw new Error("the promise has not settled");
    return promise;
  }

  connect(Client, options) {
    const server = this;
    return this.settle(
      Client.connect({
        url: "https://home.test",
        world: "w",
        WebSocket: class extends Stream {
          constructor(url, protocols) {
            super(server, url, protocols);
          }
        },
        fetch: async () =>
          new Response(new Uint8Array(0), { headers: { "content-type": "application/proto" } }),
        ...options,
      }),
    );
  }
}
