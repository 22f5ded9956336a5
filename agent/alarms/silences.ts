import type { Milliseconds } from '../../foundation/duration.ts';
import type { Cancel, Clock } from '../clock.ts';
import type { StateKeeper } from '../store/saved-states.ts';

/** A shelf on one monitor, or maintenance of one asset or of the whole site. */
export interface Silence {
  readonly kind: 'shelf' | 'maintenance';
  /** The monitor or the asset. Absent for the whole site. */
  readonly target?: string;
  readonly by: string;
  readonly reason?: string;
  /** Wall times. */
  readonly from: number;
  readonly to: number;
}

const STATE = 'silences';
const keyOf = ({ kind, target = '' }: Pick<Silence, 'kind' | 'target'>): string => `${kind} ${target}`;

/** The shelves and maintenance in force. Each expires by itself, across restarts and whatever the wall clock does. */
export class Silences {
  readonly #clock: Clock;
  readonly #states: StateKeeper;
  readonly #onExpiry: (silence: Silence) => void;
  readonly #active = new Map<string, { silence: Silence; cancel: Cancel }>();

  constructor(clock: Clock, states: StateKeeper, onExpiry: (silence: Silence) => void) {
    this.#clock = clock;
    this.#states = states;
    this.#onExpiry = onExpiry;
    const now = clock.wall(clock.steady());
    // On a clock that is behind, it lasts no longer than it was meant to.
    for (const silence of (states.load(STATE) ?? []) as Silence[])
      this.#arm(silence, silence.to - Math.max(now, silence.from));
  }

  list(): Silence[] {
    return [...this.#active.values()].map(({ silence }) => silence);
  }

  has(kind: Silence['kind'], target?: string): boolean {
    return this.#active.size > 0 && this.#active.has(keyOf({ kind, target }));
  }

  isInMaintenance(asset?: string): boolean {
    return this.has('maintenance') || this.has('maintenance', asset);
  }

  /** Replaces one on the same target. */
  begin(silence: Silence): void {
    this.#arm(silence, silence.to - silence.from);
    this.#states.save(STATE, this.list());
  }

  end(which: Pick<Silence, 'kind' | 'target'>): Silence | undefined {
    const active = this.#active.get(keyOf(which));
    active?.cancel();
    this.#active.delete(keyOf(which));
    this.#states.save(STATE, this.list());
    return active?.silence;
  }

  stop(): void {
    for (const { cancel } of this.#active.values()) cancel();
  }

  #arm(silence: Silence, remaining: Milliseconds): void {
    this.#active.get(keyOf(silence))?.cancel();
    const cancel = this.#clock.at(this.#clock.steady() + remaining, () => {
      this.end(silence);
      this.#onExpiry(silence);
    });
    this.#active.set(keyOf(silence), { silence, cancel });
  }
}
