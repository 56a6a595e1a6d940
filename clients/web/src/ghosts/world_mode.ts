// The side of a session that keeps a world and reads its news.
import { NAMES, type Pointer, STRUCTS } from "../core/abi.js";
import type { Handle } from "../core/handle.js";
import type { Memory } from "../core/memory.js";
import { type PlayerId, readPlayer } from "../net/player_id.js";
import type { Mode, Session } from "../net/session.js";
import { recordToJson } from "../schema/json.js";
import type { Appearance, GhostEvent, GhostNews, PredictionOptions } from "./types.js";
import { GhostWorld } from "./world.js";

export interface News extends GhostNews<PlayerId> {
  desyncs: string[];
}

const noNews = (): News => ({ appearances: [], events: [], desyncs: [] });
const FIRST_PREDICTED_REASON = NAMES.REASON.indexOf("mispredicted");

export class WorldMode implements Mode {
  /** Set before the session starts. */
  world!: GhostWorld;
  readonly #options: PredictionOptions;
  readonly #configure: (handle: Handle) => void;
  /** Those of the first picture, which the program's first `update` reports. */
  #first: News | undefined;
  /** The one whose picture the world has. */
  #shown: Handle | undefined;

  /** `configure` sets the options of one kind of client. */
  constructor(options: PredictionOptions, configure: (handle: Handle) => void) {
    this.#options = options;
    this.#configure = configure;
  }

  configure(handle: Handle): void {
    this.world ??= new GhostWorld(handle);
    handle.setNumber("SMOOTHING_MS", "smoothingMs", this.#options.smoothingMs);
    handle.setNumber("SNAP_DISTANCE", "snapDistance", this.#options.snapDistance);
    this.#configure(handle);
  }

  start(session: Session): boolean {
    this.#first = this.update(session, performance.now());
    return this.#shown === session.handle;
  }

  update(session: Session, nowMs: number): News {
    this.world.player = session.player;
    const news = session.update(nowMs, () => this.#show(session.handle));
    // A module that has crashed leaves an empty world.
    if (!news) this.world.refresh();
    const first = this.#first;
    this.#first = undefined;
    if (!first || !news) return first ?? news ?? noNews();
    return {
      appearances: first.appearances.concat(news.appearances),
      events: first.events.concat(news.events),
      desyncs: first.desyncs.concat(news.desyncs),
    };
  }

  /** Undefined until the handle has a picture. */
  #show(handle: Handle): News | undefined {
    const replaced = this.world.follow(handle);
    if (!replaced || !this.world.refresh()) return undefined;
    this.#shown = handle;
    const news = this.#readNews(handle);
    if (replaced.length === 0) return news;
    const gone = replaced.map((id): Appearance => ({ id, reason: "reset" }));
    return { ...news, appearances: gone.concat(news.appearances) };
  }

  #readNews({ core, id }: Handle): News {
    const [{ memory, out }, { news, event, appearance }] = [core, STRUCTS];
    core.check(core.api.get_news(id, out));
    const events = memory.array(out + news.events, out + news.event_count, event.sizeof, (at) =>
      this.#readEvent(memory, at),
    );
    return {
      appearances: memory.array(
        out + news.appearances,
        out + news.appearance_count,
        appearance.sizeof,
        (at) => this.#readAppearance(memory, at),
      ),
      events: events.filter((found) => found !== undefined),
      desyncs: memory.array(out + news.desyncs, out + news.desync_count, 4, (at) => memory.text(at)),
    };
  }

  #readAppearance(memory: Memory, at: Pointer): Appearance {
    const { appearance } = STRUCTS;
    const [id, reason] = [memory.int64(at + appearance.entity), memory.int32(at + appearance.reason)];
    if (reason >= FIRST_PREDICTED_REASON && !this.#options.predictedNews) {
      // Neither says that something happened in the game, as `spawned` and `destroyed` would.
      return { id, reason: memory.bool(at + appearance.entered) ? "cameIntoView" : "leftView" };
    }
    const other = memory.int64(at + appearance.other);
    return other === 0 ? { id, reason: NAMES.REASON[reason] } : { id, reason: NAMES.REASON[reason], other };
  }

  /** Undefined for a guess that the program has not asked for. */
  #readEvent(memory: Memory, at: Pointer): GhostEvent<PlayerId> | undefined {
    const [{ event }, { predictedNews }, { schema, prototypeIds }] = [STRUCTS, this.#options, this.world];
    const status = NAMES.EVENT[memory.int32(at + event.status)];
    if (status !== "confirmed" && !predictedNews) return undefined;
    const type = schema.records[memory.int32(at + event.record)]?.type;
    return {
      type: memory.text(at + event.type),
      tick: memory.int64(at + event.tick),
      fields:
        type &&
        recordToJson(type, memory.lanes(memory.uint32(at + event.lanes), type.laneCount), prototypeIds),
      player: readPlayer(memory, at + event.player),
      status,
      isNew: !predictedNews || memory.bool(at + event.is_new),
      id: memory.int64(at + event.id),
    };
  }
}
