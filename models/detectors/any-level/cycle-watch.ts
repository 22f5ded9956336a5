import type { CycleScale } from './cycle-scale.ts';

// Time is in samples, and level in bands above the stop level.
const SAMPLES_PER_EMPTYING = 8;
/** A turn is the slope over this many samples, less the slope over as many before. */
const ARM = 4;
/** Gaps up to this many emptying times are bridged. */
const LONGEST_BRIDGE = 0.7;
const HALF_FULL = 0.5;
const NEAR_START = 0.9;
/** A level this far from the start level has left it, upwards or downwards. */
const CLEAR_OF_START = 0.2;
/** A level may take this many times as long as its filling predicts to reach the start level, and then this long. */
const PATIENCE = 4;
const GRACE = 2 * SAMPLES_PER_EMPTYING;
/** In pump capacities. Only a pump that stops turns the level up this sharply. */
const STOPPING_TURN = 0.55;

export interface CycleState {
  readonly samples: number[];
  /** The previous reading, and the rows from it to the next sample. */
  level: number;
  untilSample: number;
  /** Samples since the level was under half full; NaN unless the pumps have stopped and a start is due. */
  filling: number;
  /** While a start is looked for: the samples left, and the sharpest turn so far. */
  waiting: number;
  sharpest: number;
  /** While the level turns up: the lowest it has been. */
  trough: number;
  /** The turn down at each of the last two starts, since two pumps take turns. */
  readonly turns: number[];
  /** The level at each of the last two stops. */
  readonly stops: number[];
}

export function newCycleState(): CycleState {
  const tracking = { level: NaN, untilSample: 0, filling: NaN, waiting: 0, sharpest: 0, trough: NaN };
  return { samples: [], ...tracking, turns: [1, 1], stops: [0, 0] };
}

/**
 * Follows the two turns of a pumping cycle. Inflow adds the same slope before and after a turn, so weather leaves
 * both as they are.
 */
export function watchCycle(state: CycleState, scale: CycleScale, value: number, steps: number): void {
  const level = (value - scale.stop) / scale.band;
  if (steps <= LONGEST_BRIDGE * scale.emptying && Number.isFinite(state.level)) {
    for (; state.untilSample <= steps; state.untilSample += scale.emptying / SAMPLES_PER_EMPTYING) {
      takeSample(state, state.level + ((level - state.level) * state.untilSample) / steps);
    }
    state.untilSample -= steps;
  } else {
    state.samples.length = 0;
    Object.assign(state, { untilSample: 0, filling: NaN, waiting: 0, trough: NaN });
  }
  state.level = level;
}

/** Of the last two starts. */
export function weakestTurn({ turns }: CycleState): number {
  return Math.min(...turns);
}

/** How far both of the last two stops were from the usual level. */
export function stopOffset({ stops }: CycleState): number {
  return Math.min(...stops.map(Math.abs));
}

function takeSample(state: CycleState, sample: number): void {
  const { samples } = state;
  if (samples.push(sample) <= 2 * ARM) return;
  const [first, middle] = [samples[0], samples[ARM]];
  const turn = ((sample - 2 * middle + first) * SAMPLES_PER_EMPTYING) / ARM;
  samples.shift();
  followStart(state, middle, -turn);
  if (turn > STOPPING_TURN) {
    if (!(state.trough <= middle)) state.trough = middle;
  } else if (turn < STOPPING_TURN / 2 && !Number.isNaN(state.trough)) {
    record(state.stops, state.trough);
    state.trough = NaN;
  }
}

function followStart(state: CycleState, level: number, turnDown: number): void {
  if (state.waiting > 0) {
    state.sharpest = Math.max(state.sharpest, turnDown);
    if (--state.waiting > 0 && Math.abs(level - 1) < CLEAR_OF_START) return;
    record(state.turns, state.sharpest);
    state.waiting = 0;
  } else if (level < HALF_FULL) {
    // In a storm the level may rise again under a running pump, and then no start is due.
    if (state.filling >= 0 || !Number.isNaN(state.trough)) state.filling = 0;
  } else if (++state.filling > 0 && level >= NEAR_START) {
    state.waiting = GRACE + Math.ceil((PATIENCE * state.filling * (1 - NEAR_START)) / (NEAR_START - HALF_FULL));
    state.sharpest = turnDown;
    state.filling = NaN;
  }
}

function record(lastTwo: number[], value: number): void {
  lastTwo.shift();
  lastTwo.push(value);
}
