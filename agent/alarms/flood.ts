import { formatDuration, MINUTE, type Milliseconds } from '../../foundation/duration.ts';

export const FLOOD_MONITOR = 'site:flood';

/** More than ten alarms in ten minutes is a flood, and it is over at fewer than five. */
const WINDOW: Milliseconds = 10 * MINUTE;
const BEGINS_ABOVE = 10;
const ENDS_BELOW = 5;

/** The rate of new alarms, on the steady clock. */
export class FloodGauge {
  #recent: { readonly time: number; readonly monitor: string }[] = [];

  /** True if this alarm makes a flood. */
  count(time: number, monitor: string): boolean {
    this.#recent = [...this.#recent.slice(-BEGINS_ABOVE), { time, monitor }].filter(
      (alarm) => alarm.time > time - WINDOW,
    );
    return this.#recent.length > BEGINS_ABOVE;
  }

  /** When the flood will be over if no more alarms come. */
  get calmAt(): number {
    return (this.#recent.at(-ENDS_BELOW)?.time ?? -Infinity) + WINDOW;
  }

  describe(): string {
    const monitors = [...new Set(this.#recent.map(({ monitor }) => monitor))].join(', ');
    return `More than ${BEGINS_ABOVE} alarms within ${formatDuration(WINDOW)}, from ${monitors}. Look for one cause. Further ones are held, except limit, state and critical alarms`;
  }
}
