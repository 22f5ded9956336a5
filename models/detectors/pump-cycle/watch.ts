import type { CycleScale } from './scale.ts';

// Time is in samples, and level in bands above the stop level.
const SAMPLES_PER_EMPTYING = 8;
/** A turn is the slope over this many samples, less the slope over as many before. */
const ARM = 4;
/** Gaps up to this many emptying times are bridged. */
const LONGEST_BRIDGE = 0.7;
const HALF_FULL = 0.5;
const NEAR_START = 0.9;
const PAST_START = 1.05;
/** A start is judged when the level leaves this range, however long that takes: the inflow may have stopped. */
const PUMPED_DOWN = 0.7;
const OVERFILLED = 1.2;
/** In pump capacities. Only a pump that stops turns the level up this sharply. */
const STOPPING_TURN = 0.55;
/** Above half full, where a storm bends the level most, it takes this. */
const MID_RUN_TURN = 0.65;

export interface CycleState {
  readonly samples: number[];
  /** The previous reading, and the rows from it to the next sample. */
  level: number;
  untilSample: number;
  /** The pumps have stopped, so one must start at the start level. */
  isStartDue: boolean;
  /** While a start is looked for: the sharpest turn so far. */
  isAtStart: boolean;
  sharpest: number;
  /** What `sharpest` was when the level had just passed the start level. */
  timely?: number;
  /** The level has been well above the start level, so a second pump may run, and stop at a level of its own. */
  isAssisted?: boolean;
  /** While the level turns up: the lowest it has been. */
  trough: number;
  /** The highest level since the last stop, and that before it. */
  peak?: number;
  lastPeak?: number;
  /** The turn down at each of the last two starts, since two pumps take turns. */
  readonly turns: number[];
  /** The level at each of the last two stops. */
  readonly stops: number[];
}

/** If `suspicious`, the turns are NaN until two starts have been seen. */
export function newCycleState(suspicious = false): CycleState {
  const tracking = { level: NaN, untilSample: 0, isStartDue: false, isAtStart: false, sharpest: 0, trough: NaN };
  return { samples: [], ...tracking, turns: suspicious ? [NaN, NaN] : [1, 1], stops: [0, 0] };
}

/**
 * Follows the two turns of a pumping cycle. Inflow adds the same slope before and after a turn, so weather leaves
 * both as they are. `isStartProven` says that a history has shown the pumps never to start late.
 */
export function watchCycle(
  state: CycleState,
  scale: CycleScale,
  value: number,
  steps: number,
  isStartProven = false,
): void {
  const level = (value - scale.stop) / scale.band;
  if (steps <= LONGEST_BRIDGE * scale.emptying && Number.isFinite(state.level)) {
    for (; state.untilSample <= steps; state.untilSample += scale.emptying / SAMPLES_PER_EMPTYING) {
      takeSample(state, state.level + ((level - state.level) * state.untilSample) / steps, isStartProven);
    }
    state.untilSample -= steps;
  } else {
    state.samples.length = 0;
    Object.assign(state, { untilSample: 0, isStartDue: false, isAtStart: false, trough: NaN });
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

function takeSample(state: CycleState, sample: number, isStartProven: boolean): void {
  const { samples } = state;
  if (samples.push(sample) <= 2 * ARM) return;
  const [first, middle] = [samples[0], samples[ARM]];
  const turn = ((sample - 2 * middle + first) * SAMPLES_PER_EMPTYING) / ARM;
  samples.shift();
  followStart(state, middle, -turn, isStartProven);
  state.peak = Math.max(state.peak ?? middle, middle);
  if (turn > STOPPING_TURN) {
    if (!(state.trough <= middle)) state.trough = middle;
  } else if (turn < STOPPING_TURN / 2 && !Number.isNaN(state.trough)) {
    record(state.stops, state.trough);
    Object.assign(state, { trough: NaN, lastPeak: state.peak, peak: middle });
  }
}

function followStart(state: CycleState, level: number, turnDown: number, isStartProven: boolean): void {
  state.isAssisted = level > OVERFILLED || (state.isAssisted && level >= HALF_FULL);
  const hasStoppedEarly = -turnDown > MID_RUN_TURN && level >= HALF_FULL && !state.isAssisted;
  if (state.isAtStart) {
    // A turn that is still sharpening this high up is that of the next pump, which had to start as well.
    const isNextPump = isStartProven && level > OVERFILLED && turnDown > state.sharpest;
    state.sharpest = Math.max(state.sharpest, turnDown);
    if (level > PAST_START) state.timely ??= state.sharpest;
    if (level > PUMPED_DOWN && level <= OVERFILLED && !hasStoppedEarly) return;
    record(state.turns, isNextPump ? (state.timely as number) : state.sharpest);
    state.isAtStart = false;
  }
  // In a storm the level may rise again under a running pump, and then no start is due.
  if (hasStoppedEarly || (level < HALF_FULL && !Number.isNaN(state.trough))) {
    state.isStartDue = true;
  } else if (state.isStartDue && level >= NEAR_START) {
    Object.assign(state, { isStartDue: false, isAtStart: true, sharpest: turnDown, timely: undefined });
  }
}

function record(lastTwo: number[], value: number): void {
  lastTwo.shift();
  lastTwo.push(value);
}
