import type { Milliseconds } from '../../foundation/duration.ts';
import type { Position } from './trust.ts';

/** A gateway with no battery makes one at each boot. */
const MOST_KEPT = 500;

/** What was added to the times of the readings between two positions in the journal. */
export type Correction = readonly [afterEvent: number, throughEvent: number, offset: Milliseconds];

/** Lets a wall time that is kept outside the readings move as they do. */
export interface Dating {
  /** To be kept with a time that was read just now, and is about to be journalled. */
  stamp(): number;
  /** What to add to a time with this stamp. */
  offsetOf(stamp: number): Milliseconds;
}

export function noteCorrection(all: Correction[], start: Position, end: Position, offset: Milliseconds): Correction[] {
  if (all.push([start.eventPosition ?? 0, end.eventPosition ?? 0, offset]) > MOST_KEPT) all.shift();
  return all;
}

export function datingBy(corrections: readonly Correction[], lastEventPosition: () => number): Dating {
  return {
    // Should that event be the first to notice a step, its position still lies after the step.
    stamp: () => lastEventPosition() + 1,
    offsetOf: (stamp) =>
      corrections.reduce(
        (sum, [after, through, offset]) => (stamp > after && stamp <= through ? sum + offset : sum),
        0,
      ),
  };
}
