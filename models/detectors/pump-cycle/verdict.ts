import { formatQuantity } from '../../../foundation/quantity.ts';
import type { InputLabel } from '../../pipeline/contract.ts';
import type { Diagnosis } from '../detector.ts';
import type { CycleScale } from './scale.ts';
import { type CycleState, stopOffset, weakestTurn } from './watch.ts';

/** A start that turns the level by less than this share of the limit scores no higher. */
const NO_TURN = 0.1;
/** Few healthy stops are further from the usual level than this share of the limit. */
const MOVED_SHARE = 1 / 3;

export interface CycleLimits {
  /** In pump capacities. */
  readonly leastTurn: number;
  /** In pumping bands. */
  readonly mostOffset: number;
}

export type Turn = 'start' | 'stop';

function startScore(state: CycleState, { leastTurn }: CycleLimits): number {
  return 1 / Math.max(NO_TURN, weakestTurn(state) / leastTurn);
}

/** 1 at either limit. */
export function scoreCycle(state: CycleState, limits: CycleLimits): number {
  return Math.max(startScore(state, limits), stopOffset(state) / limits.mostOffset);
}

export function worseTurn(state: CycleState, limits: CycleLimits): Turn {
  const [stopMove, startMove] = [state.stops[1], (state.lastPeak ?? 1) - 1];
  // A cycle that has moved as a whole says nothing of the pumps. A pump that fails in mid-run moves only the stop.
  const hasMoved =
    Math.abs(stopMove) > MOVED_SHARE * limits.mostOffset && Math.abs(stopMove - startMove) < Math.abs(stopMove) / 2;
  return hasMoved || stopOffset(state) / limits.mostOffset > startScore(state, limits) ? 'stop' : 'start';
}

export function describeTurn(turn: Turn, state: CycleState, { stop, band }: CycleScale, label: InputLabel): string {
  const amount = (bands: number): string => formatQuantity(stop + bands * band, label.unit);
  return turn === 'stop'
    ? `${label.name} turns up at ${amount(state.stops[1])}, where the pumps used to stop at ${amount(0)}; check the sensor, and the set points`
    : `${label.name} did not turn down as usual at ${amount(1)}, where a pump starts; check the pumps, and then the sensor`;
}

export function diagnoseTurn(turn: Turn): Diagnosis {
  return turn === 'stop' ? { name: 'runaway', origin: 'sensor' } : { name: 'unusual shape', origin: 'process' };
}
