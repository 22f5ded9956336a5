import { z } from 'zod';
import { formatQuantity } from '../../../foundation/quantity.ts';
import { columnOf, median } from '../../statistics.ts';
import type { Row } from '../detector.ts';
import { cycleScaleOf } from '../pump-cycle/scale.ts';
import { describeTurn, diagnoseTurn, scoreCycle, worseTurn } from '../pump-cycle/verdict.ts';
import { type CycleState, newCycleState, stopOffset, watchCycle, weakestTurn } from '../pump-cycle/watch.ts';
import type { Member } from './member.ts';
import { isAnalogue, type Profile } from './profile.ts';

/** Twelve rows to a cycle give more than this. */
const LEAST_WANDER = 2;
const MOST_ROWS = 2 ** 17;
/** Storms may keep the level above its cycle for this share of a history. */
const STORM_SHARE = 0.15;
const BLOCKS = 8;
const FEWEST_STARTS_IN_BLOCK = 2;
/** A history with weaker turns, in pump capacities, or with stops further apart, in bands, is no pumping cycle. */
const LEAST_HEALTHY_TURN = 0.55;
const MOST_HEALTHY_OFFSET = 0.15;
/** The limits leave this much room beyond the worst of the history. */
const TURN_MARGIN = 0.75;
const OFFSET_MARGIN = 3;
/** A dry history does not show what a storm does to the turns, so the limits are never tighter than these. */
const STORM_TURN = 0.5;
const STORM_OFFSET = 0.25;
/** In bands below the stop level. It is past the limit for the stops, so that a drifting meter is named as that. */
const LEAST_DEPTH = 0.5;
const DEPTH_MARGIN = 1.5;

/** A level that fills, and is pumped down between two set points. */
export const pumpingSchema = z.strictObject({
  stop: z.number(),
  band: z.number().positive(),
  emptying: z.number().min(1),
  leastTurn: z.number().positive(),
  mostOffset: z.number().positive(),
  mostDepth: z.number().positive(),
});
export type Pumping = z.infer<typeof pumpingSchema>;

/** How far the level has stayed below the stop level for an emptying time. One that drains away makes no turn. */
function depthOf({ samples }: CycleState): number {
  return samples.length > 0 ? Math.max(0, -Math.max(...samples)) : 0;
}

/** One of the blocks of these rows may hold a fault. */
function learnPumping(values: Float64Array, steps: readonly number[], stride: number): Pumping | null {
  const scale = cycleScaleOf({ values, steps }, stride, STORM_SHARE);
  if (!scale) return null;
  const state = newCycleState();
  const starts = new Float64Array(BLOCKS);
  const turns = new Float64Array(BLOCKS).fill(1);
  const offsets = new Float64Array(BLOCKS);
  const depths = new Float64Array(BLOCKS);
  values.forEach((value, row) => {
    const block = Math.floor((BLOCKS * row) / values.length);
    const wasAtStart = state.isAtStart;
    watchCycle(state, scale, value, steps[row], true);
    if (wasAtStart && !state.isAtStart) starts[block]++;
    turns[block] = Math.min(turns[block], weakestTurn(state));
    offsets[block] = Math.max(offsets[block], stopOffset(state));
    depths[block] = Math.max(depths[block], depthOf(state));
  });
  const turn = turns.sort()[1];
  const offset = offsets.sort()[BLOCKS - 2];
  if (starts.sort()[1] < FEWEST_STARTS_IN_BLOCK || turn < LEAST_HEALTHY_TURN || offset > MOST_HEALTHY_OFFSET)
    return null;
  const leastTurn = Math.min(STORM_TURN, TURN_MARGIN * turn);
  const mostDepth = Math.max(LEAST_DEPTH, DEPTH_MARGIN * depths.sort()[BLOCKS - 2]);
  return { ...scale, leastTurn, mostOffset: Math.max(STORM_OFFSET, OFFSET_MARGIN * offset), mostDepth };
}

/** For each input, from the latest rows only, since set points get moved. */
export function learnPumpings(history: readonly Row[], profiles: readonly Profile[]): (Pumping | null)[] {
  const rows = history.slice(-Math.min(MOST_ROWS, profiles[0].memoryRows));
  const steps = rows.map((row) => row.steps);
  const stride = median(steps);
  return profiles.map((profile, input) =>
    isAnalogue(profile) && profile.wander >= LEAST_WANDER ? learnPumping(columnOf(rows, input), steps, stride) : null,
  );
}

/** Checks the two turns of each cycle, as `picket:level` does, with the well's own limits. */
export function pumpingCheck(pumpings: readonly (Pumping | null)[], states: CycleState[], threshold: number): Member {
  const shares = new Float64Array(pumpings.length).fill(NaN);
  const turnOf = (input: number) => worseTurn(states[input], pumpings[input] as Pumping);
  const drainOf = (input: number): number => depthOf(states[input]) / (pumpings[input] as Pumping).mostDepth;
  const isDrained = (input: number): boolean => drainOf(input) > scoreCycle(states[input], pumpings[input] as Pumping);
  return {
    shares,
    score(values, steps, worst) {
      for (let input = 0; input < pumpings.length; input++) {
        const pumping = pumpings[input];
        if (!pumping) continue;
        // A reading that the meter got wrong is a gap in the cycle.
        watchCycle(states[input], pumping, worst[input] > threshold ? NaN : values[input], steps, true);
        const score = Math.max(scoreCycle(states[input], pumping), drainOf(input));
        // Healthy turns come near the limit. Squared, they stay clear of a threshold that a long history has lowered.
        shares[input] = score < 1 ? score ** 2 : score;
      }
    },
    describe(input, label) {
      const pumping = pumpings[input] as Pumping;
      if (!isDrained(input)) return describeTurn(turnOf(input), states[input], pumping, label);
      const amount = (bands: number): string => formatQuantity(pumping.stop + bands * pumping.band, label.unit);
      return `${label.name} has fallen to ${amount(states[input].level)}, past ${amount(0)} where it usually turns; check the sensor, and the pumps`;
    },
    diagnose: (input) => (isDrained(input) ? { name: 'runaway', origin: 'process' } : diagnoseTurn(turnOf(input))),
  };
}
