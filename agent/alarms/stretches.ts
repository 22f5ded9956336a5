import type { TimeRange } from '../store/readings/stored-frame.ts';
import type { StateKeeper } from '../store/saved-states.ts';

export interface Stretch {
  /** The episode, if it is one. */
  readonly alarm?: string;
  readonly from: number;
  /** Infinity while it lasts. */
  to: number;
  isNormal?: boolean;
}

const MOST_KEPT = 200;

/** The times that learning must treat specially: each monitor's episodes, and each asset's maintenance. */
export class Stretches {
  readonly #states: StateKeeper;
  readonly #lists = new Map<string, Stretch[]>();

  constructor(states: StateKeeper) {
    this.#states = states;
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
    const ranges = (isNormal: boolean): TimeRange[] =>
      all
        .filter((stretch) => (stretch.isNormal ?? false) === isNormal)
        .map(({ from, to }) => ({ from, to: Math.min(to, Number.MAX_SAFE_INTEGER) }));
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
    if (known) Object.assign(known, stretch);
    else if (list.push(stretch) > MOST_KEPT) list.shift();
    this.#states.save(name, list);
  }
}
