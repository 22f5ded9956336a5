import type { TimeRange } from '../store/readings/stored-frame.ts';
import type { StateKeeper } from '../store/saved-states.ts';
import type { Dating } from '../timekeeping/corrections.ts';

export interface Stretch {
  /** The episode, if it is one. */
  readonly alarm?: string;
  readonly from: number;
  /** Infinity while it lasts. */
  to: number;
  isNormal?: boolean;
  /** By which each end follows a correction of the clock, as the readings do. */
  stamps?: { readonly from?: number; readonly to?: number };
}

const MOST_KEPT = 200;

/** The times that learning must treat specially: each monitor's episodes, and each asset's maintenance. */
export class Stretches {
  readonly #states: StateKeeper;
  readonly #dating?: Dating;
  readonly #lists = new Map<string, Stretch[]>();

  constructor(states: StateKeeper, dating?: Dating) {
    this.#states = states;
    this.#dating = dating;
  }

  episodesOf(monitor: string): readonly Stretch[] {
    return this.#list(`episodes ${monitor}`);
  }

  /** Adds an episode, or changes what is known of it. */
  noteEpisode(monitor: string, episode: Stretch): void {
    this.#put(`episodes ${monitor}`, episode, ({ alarm }) => alarm === episode.alarm);
  }

  endEpisode(monitor: string, alarm: string, to: number): void {
    const episode = this.episodesOf(monitor).find((known) => known.alarm === alarm);
    if (episode) this.noteEpisode(monitor, { ...episode, to });
  }

  /** Adds maintenance, or moves its end. Without an asset it is the whole site's. */
  noteMaintenance(asset: string | undefined, { from, to }: TimeRange): void {
    this.#put(`maintenance ${asset ?? ''}`, { from, to }, (known) => known.from === from);
  }

  of({ name, asset }: { readonly name: string; readonly asset?: string }): {
    excluded: TimeRange[];
    normal: TimeRange[];
  } {
    const all = [...this.episodesOf(name), ...this.#list('maintenance '), ...this.#list(`maintenance ${asset}`)];
    const dated = (time: number, stamp = 0): number => time + (this.#dating?.offsetOf(stamp) ?? 0);
    const ranges = (isNormal: boolean): TimeRange[] =>
      all
        .filter((stretch) => (stretch.isNormal ?? false) === isNormal)
        .map(({ from, to, stamps }) => ({
          from: dated(from, stamps?.from),
          to: Math.min(dated(to, stamps?.to), Number.MAX_SAFE_INTEGER),
        }));
    return { excluded: ranges(false), normal: ranges(true) };
  }

  #list(name: string): Stretch[] {
    const list = this.#lists.get(name) ?? ((this.#states.load(name) ?? []) as Stretch[]);
    this.#lists.set(name, list);
    return list;
  }

  #put(name: string, stretch: Stretch, isSame: (known: Stretch) => boolean): void {
    const list = this.#list(name);
    const known = list.find(isSame);
    const now = this.#dating?.stamp();
    const stamps = { from: known ? known.stamps?.from : now, to: known?.to === stretch.to ? known.stamps?.to : now };
    if (known) Object.assign(known, stretch, { stamps });
    else if (list.push({ ...stretch, stamps }) > MOST_KEPT) list.shift();
    this.#states.save(name, list);
  }
}
