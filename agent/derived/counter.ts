import type { Milliseconds } from '../../foundation/duration.ts';

/** Increases are pooled into at most this many stretches of a window, which bounds memory and the edge's error. */
const STRETCHES = 200;
/** A gap is too long to place its increase inside or outside a window once it spans this share of it. */
const LONGEST_GAP_SHARE = 0.1;
/** A counter may rise this many times faster than it has ever been seen to. */
const RATE_MARGIN = 10;
/** Before any rate is known, a rollover may skip this share of the range. */
const LEAST_WRAP_SHARE = 1 / 64;
/** A smaller drop is rounding, or a meter running backwards a little. */
const JITTER_SHARE = 0.001;
/** A PLC that restarts may show zero for this many readings before its stored count is back. */
const GLITCH_READINGS = 20;
/** That count may be a little old: at least this share of the last one. */
const LEAST_RESTORED_SHARE = 0.9;
/** A rollover during an outage lands anywhere. Within this share of its length from zero, a reset is far likelier. */
const RESET_SHARE = 0.01;

interface Stretch {
  readonly from: number;
  to: number;
  amount: number;
}

export interface CounterState {
  /** The reading from which the next increase counts; NaN before the first. */
  mark: number;
  seenAt: number;
  /** For each millisecond. */
  fastestRate: number;
  markBeforeReset: number;
  readingsSinceReset: number;
  stretches: Stretch[];
}

/** Keeps 0.2 + 0.2 + 0.2 at 0.6: rounds away what lies below the precision of numbers as large as `magnitude`. */
function tidy(value: number, magnitude: number): number {
  return Number(value.toFixed(Math.max(0, 13 - Math.ceil(Math.log10(Math.max(1, Math.abs(magnitude)))))));
}

/** Turns a counter's readings into its increase over a window, through rollovers, resets and restarts. */
export class Counter {
  readonly state: CounterState;
  readonly #window: Milliseconds;
  readonly #every: Milliseconds;
  readonly #wrapsAt: number;

  constructor(
    window: Milliseconds,
    point: { readonly every: Milliseconds; readonly wrapsAt?: number },
    state?: CounterState,
  ) {
    this.#window = window;
    this.#every = point.every;
    this.#wrapsAt = point.wrapsAt ?? Number.NaN;
    this.state = state ?? {
      mark: NaN,
      seenAt: NaN,
      fastestRate: 0,
      markBeforeReset: NaN,
      readingsSinceReset: 0,
      stretches: [],
    };
  }

  /** Moves what it remembers onto another time axis. */
  shift(offset: Milliseconds): void {
    const { state } = this;
    state.seenAt += offset;
    state.stretches = state.stretches.map(({ from, to, amount }) => ({ from: from + offset, to: to + offset, amount }));
  }

  /** Takes a good reading. Returns the increase over the window, or NaN while a long gap straddles the window's start. */
  take(time: number, value: number): number {
    const { state } = this;
    // After a restart on a wrong clock, nobody knows how old the earlier readings are.
    if (time < state.seenAt) {
      state.seenAt = -Infinity;
      if (this.#window < Infinity) state.stretches = [{ from: -Infinity, to: time, amount: 0 }];
    }
    const magnitude = Math.max(Math.abs(value), Math.abs(state.mark) || 0);
    const amount = tidy(this.#increaseTo(value, time - state.seenAt), magnitude);
    if (amount > 0) this.#record({ from: state.seenAt, to: time, amount });
    state.seenAt = time;

    const start = time - this.#window;
    while (state.stretches.length > 0 && state.stretches[0].to <= start) state.stretches.shift();
    const slack = Math.max(3 * this.#every, LONGEST_GAP_SHARE * this.#window);
    if (state.stretches.length > 0 && state.stretches[0].from < start - slack) return Number.NaN;
    const sum = state.stretches.reduce((total, stretch) => total + stretch.amount, 0);
    return tidy(sum, 100 * sum);
  }

  #increaseTo(value: number, elapsed: Milliseconds): number {
    const { state } = this;
    const { mark, markBeforeReset } = state;
    const plausible = RATE_MARGIN * state.fastestRate * Math.max(elapsed, this.#every) || 0;
    const isSoonAfterReset = ++state.readingsSinceReset <= GLITCH_READINGS;
    if (value < mark && mark - value <= JITTER_SHARE * Math.abs(mark) && value > mark / 2) return 0;
    state.mark = value;
    if (Number.isNaN(mark)) return 0;

    if (value >= mark) {
      const isBack = mark === 0 && value >= LEAST_RESTORED_SHARE * markBeforeReset && value > plausible;
      if (isSoonAfterReset && isBack) return Math.max(0, value - markBeforeReset);
      state.fastestRate = Math.max(state.fastestRate, (value - mark) / Math.max(elapsed, this.#every));
      return value - mark;
    }
    const wrapped = value + this.#wrapsAt - mark;
    const inOnePoll = RATE_MARGIN * state.fastestRate * this.#every;
    const likely = Math.min(plausible, Math.abs(value) / RESET_SHARE);
    const mostWrapped = Math.min(this.#wrapsAt / 2, Math.max(inOnePoll, likely, this.#unknownRateAllowance(value)));
    if (wrapped > 0 && wrapped <= mostWrapped) return wrapped;

    state.markBeforeReset = mark;
    state.readingsSinceReset = 0;
    // Near zero it was reset and has counted on. Further up, somebody has typed a new count in.
    return value >= 0 && value <= Math.max(plausible, mark / 10) ? value : 0;
  }

  /** An exact zero is far likelier a reset than a rollover, unless the rate says otherwise. */
  #unknownRateAllowance(value: number): number {
    return this.#wrapsAt * (value === 0 ? LEAST_WRAP_SHARE ** 2 : LEAST_WRAP_SHARE);
  }

  #record(stretch: Stretch): void {
    const last = this.state.stretches.at(-1);
    if (last && stretch.to - last.from <= this.#window / STRETCHES) {
      last.to = stretch.to;
      last.amount = tidy(last.amount + stretch.amount, 100 * last.amount);
    } else this.state.stretches.push(stretch);
  }
}
