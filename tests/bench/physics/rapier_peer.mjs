// Rapier's deterministic build as a peer of physics_bench; peer.h has the protocol. It is wasm, and has its default
// settings, which include 4 solver iterations.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

// Unlike `import`, this looks in NODE_PATH.
const rapier = createRequire(import.meta.url)("@dimforge/rapier2d-deterministic-compat");
const { ColliderDesc, RigidBodyDesc, World } = rapier;

// As in engine.h.
const STEPS_PER_SECOND = 60;
const ROLLBACK_TICKS = 8;

let world;
const handles = [];
const slots = [];

function threadMicroseconds() {
  // Linux brings a thread's figure up to date when asked for the process's, and otherwise only as it schedules.
  process.cpuUsage();
  const { user, system } = process.threadCpuUsage();
  return user + system;
}

function time(work) {
  const before = threadMicroseconds(); // Reading this clock takes system calls, so it is timed too.
  const start = threadMicroseconds();
  work();
  return threadMicroseconds() - start - (start - before);
}

function addBody(take, density, friction) {
  const [dynamic, shape, x, y, angle, halfWidth, halfHeight, radius, count] = take(9);
  const vertices = new Float32Array(take(2 * count));
  // In the order of ShapeKind.
  const collider = [
    () => ColliderDesc.cuboid(halfWidth, halfHeight),
    () => ColliderDesc.ball(radius),
    // Rapier's capsules lie along y.
    () => ColliderDesc.capsule(halfWidth, radius).setRotation(Math.PI / 2),
    () => ColliderDesc.convexPolyline(vertices),
  ][shape]();
  const kind = dynamic ? RigidBodyDesc.dynamic() : RigidBodyDesc.fixed();
  const body = world.createRigidBody(kind.setTranslation(x, y).setRotation(angle).setCanSleep(false));
  world.createCollider(collider.setDensity(density).setFriction(friction), body);
  handles.push(body.handle);
}

// Each takes the numbers of a request, and returns those of its answer.
const requests = {
  build(numbers) {
    let next = 0;
    const take = (count) => {
      next += count;
      return numbers.slice(next - count, next);
    };
    const [gravity, density, friction, count] = take(4);
    world = new World({ x: 0, y: gravity });
    world.timestep = 1 / STEPS_PER_SECOND;
    for (let i = 0; i < count; ++i) addBody(take, density, friction);
    return [];
  },
  step: ([count]) => Array.from({ length: count }, () => time(() => world.step())),
  poses: () =>
    handles.flatMap((handle) => {
      const body = world.getRigidBody(handle);
      const { x, y } = body.translation();
      return [x, y, body.rotation()];
    }),
  save() {
    slots[0] = world.takeSnapshot();
    return [slots[0].length];
  },
  // Rapier cannot reuse memory here: a restore makes a new world, and a save makes a new array.
  rollback: () => [
    time(() => {
      world.free();
      world = World.restoreSnapshot(slots[0]);
      for (let slot = 1; slot <= ROLLBACK_TICKS; ++slot) {
        world.step();
        slots[slot] = world.takeSnapshot();
      }
    }),
  ],
};

await rapier.init();
console.log("ready");
for await (const line of createInterface({ input: process.stdin })) {
  const [verb, ...words] = line.split(" ");
  console.log(requests[verb](words.map(Number)).join(" "));
}
