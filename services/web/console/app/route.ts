const MODES = ["ghost", "lockstep", "rollback"] as const;

/** How a client follows a world. */
export type Mode = (typeof MODES)[number];

/** What the part of the address after `#` names. */
export type Route =
  | { page: "worlds" }
  | { page: "create"; example?: string }
  | { page: "world"; world: string; play?: boolean; mode?: Mode; entity?: number; tick?: number }
  | { page: "missing" };

export type WorldRoute = Extract<Route, { page: "world" }>;

/** The rule for the names of worlds and saves. */
export const NAME = /^[a-z0-9-]{1,63}$/;
export const NAME_RULE = "1 to 63 lower-case letters, digits and hyphens";

function wholeNumber(text: string | null): number | undefined {
  return text !== null && /^\d+$/.test(text) && Number.isSafeInteger(Number(text)) ? Number(text) : undefined;
}

export function parseRoute(hash: string): Route {
  const [path = "", query] = hash.replace(/^#\/?/, "").split("?");
  const options = new URLSearchParams(query);
  if (path === "" || path === "worlds") return { page: "worlds" };
  if (path === "new") return { page: "create", example: options.get("example") ?? undefined };
  const [, world = "", play] = /^worlds\/([^/]+)(\/play)?$/.exec(path) ?? [];
  if (!NAME.test(world)) return { page: "missing" };
  if (play)
    return { page: "world", world, play: true, mode: MODES.find((mode) => mode === options.get("mode")) };
  return {
    page: "world",
    world,
    entity: wholeNumber(options.get("entity")),
    tick: wholeNumber(options.get("tick")),
  };
}

function withOptions(path: string, options: Record<string, string | number | undefined>): string {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(options)) if (value !== undefined) query.set(key, String(value));
  return query.size > 0 ? `${path}?${query}` : path;
}

export function linkTo(route: Route): string {
  if (route.page === "create") return withOptions("#/new", { example: route.example });
  if (route.page !== "world") return "#/";
  if (route.play) return withOptions(`#/worlds/${route.world}/play`, { mode: route.mode });
  return withOptions(`#/worlds/${route.world}`, { entity: route.entity, tick: route.tick });
}

export function goTo(route: Route): void {
  location.hash = linkTo(route);
}

/** `wanted`, or that with the lowest number that makes it new. */
export function freeName(wanted: string, taken: readonly string[]): string {
  let name = wanted.slice(0, 63);
  for (let number = 2; taken.includes(name); number++) name = `${wanted.slice(0, 57)}-${number}`;
  return name;
}
