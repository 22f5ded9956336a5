import { formatDuration, type Milliseconds } from '../../../foundation/duration.ts';
import { formatQuantity } from '../../../foundation/quantity.ts';
import type { Member } from './member.ts';
import { PACE_ROWS, pressure, type Regulation, TURN_ROWS, turning } from './regulation.ts';

/** A pace or a turn scores 1 at this many times its usual peak. */
const USUAL_FACTOR = 2;
/** The median follows the seasons, from readings within this many reaches of it. */
const FOLLOWED_REACH = 1.5;
/** A runaway that scores this many thresholds is beyond doubt, and lasts until the signal stops heading out. */
const CERTAIN = 1.5;

export interface Trail {
  median: number;
  /** The latest readings, newest last. */
  readonly values: number[];
  /** The direction of a runaway that is beyond doubt: 1, -1, or 0 for none. */
  heading: number;
}

/** Finds a regulated signal that keeps its speed where it has always slowed, or turns outwards where it never has. */
export function runawayCheck(
  regulations: readonly (Regulation | null)[],
  trails: Trail[],
  interval: Milliseconds,
  threshold: number,
): Member {
  const edge = Math.max(1, threshold);
  const certain = CERTAIN * edge;
  const shares = new Float64Array(regulations.length).fill(NaN);
  return {
    shares,
    diagnose: () => ({ name: 'runaway', origin: 'process', rows: PACE_ROWS - 1 }),
    score(values, steps) {
      for (let input = 0; input < regulations.length; input++) {
        const regulation = regulations[input];
        if (!regulation) continue;
        const { median, values: trail } = trails[input];
        if (steps !== 1) trail.length = 0;
        if (trail.push(values[input]) > TURN_ROWS + 1) trail.shift();
        const last = trail.length - 1;
        shares[input] = Number.isNaN(values[input]) ? NaN : 0;
        // Uncapped, the median would drift to the mean, far from that of a level that rests near one end.
        const [low, high] = regulation.sides;
        const mostPull = Math.min(-low.reach, high.reach);
        for (const { reach, pace, turn = Infinity } of regulation.sides) {
          const ofPace = pressure(trail, last, median, reach) / (USUAL_FACTOR * pace);
          const ofTurn = turning(trail, last, median, reach) / (USUAL_FACTOR * turn);
          const score = Math.max(ofPace, ofTurn);
          const reaches = (values[input] - median) / reach;
          if (reaches > 0 && reaches < FOLLOWED_REACH) {
            const pull = Math.min(mostPull, Math.abs(values[input] - median));
            trails[input].median += (Math.sign(reach) * pull) / regulation.memoryRows;
          }
          // Healthy cycles reach half the limit. Squared, that stays clear of a threshold that a long history has lowered.
          shares[input] = Math.max(shares[input], score < 1 ? score ** 2 : score);
          // A turn shows in one row only, so it has to stand from the first.
          if (ofPace > certain || ofTurn > edge) trails[input].heading = Math.sign(reach);
        }
        const isHeadingOut = trails[input].heading * (trail[last] - trail[last - PACE_ROWS]) > 0;
        if (isHeadingOut) shares[input] = Math.max(shares[input], certain);
        else trails[input].heading = 0;
      }
    },
    describe(input, { name, unit }) {
      const trail = trails[input].values;
      const now = trail[trail.length - 1];
      const change = now - trail[trail.length - 1 - PACE_ROWS];
      const motion = `${change > 0 ? 'risen' : 'fallen'} ${formatQuantity(Math.abs(change), unit)} in ${formatDuration(PACE_ROWS * interval)}`;
      return `${name} has ${motion} to ${formatQuantity(now, unit)}, where it usually slows or turns`;
    },
  };
}
