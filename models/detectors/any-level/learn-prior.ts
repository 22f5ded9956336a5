import type { Milliseconds } from '../../../foundation/duration.ts';
import { quantile, sortedFinite } from '../../statistics.ts';
import type { Readings } from '../pump-cycle/scale.ts';
import { newCycleState, stopOffset, watchCycle, weakestTurn } from '../pump-cycle/watch.ts';
import { type Prior, SCALED_HABITS } from './prior.ts';
import { habitsSeenIn, newSurvey, type Station, survey } from './survey.ts';

/** Takes each station's first hours as they are, if its turns are there at all. */
const NEUTRAL: Prior = {
  stations: 1,
  margins: { jump: 1, drift: 1, spread: 1 },
  repeats: 0,
  leastTurn: 0.4,
  mostOffset: 1,
};
/** The limits hold this share of the stations at their worst, with this much to spare. */
const COVERED = 0.95;
const TURN_MARGIN = 0.85;
const OFFSET_MARGIN = 3;

function surveyed({ values, steps }: Readings, interval: Milliseconds): Station {
  const state = newSurvey();
  for (const [index, value] of values.entries()) {
    const station = survey(state, value, steps[index], NEUTRAL, interval);
    if (station) return station;
  }
  throw new RangeError('A history is too short to be surveyed.');
}

/** From the healthy histories of many stations, in all weathers. */
export function learnPrior(histories: readonly Readings[], interval: Milliseconds): Prior {
  const seen = histories.map((history) => {
    const { stride, habits, cycle } = surveyed(history, interval);
    const state = newCycleState();
    let [turn, offset] = cycle ? [Infinity, 0] : [NaN, NaN];
    if (cycle) {
      history.values.forEach((value, index) => {
        watchCycle(state, cycle, value, history.steps[index]);
        turn = Math.min(turn, weakestTurn(state));
        offset = Math.max(offset, stopOffset(state));
      });
    }
    return { early: habits, whole: habitsSeenIn(history, stride), turn, offset };
  });
  const across = (share: number, measure: (station: (typeof seen)[number]) => number): number =>
    quantile(sortedFinite(seen.map(measure)), share);
  const margins = SCALED_HABITS.map((name) => [
    name,
    Math.max(
      1,
      across(0.5, ({ early, whole }) => whole[name].level / early[name].level),
    ),
  ]);
  return {
    stations: histories.length,
    margins: Object.fromEntries(margins),
    repeats: across(COVERED, ({ whole }) => whole.repeats.level),
    leastTurn: TURN_MARGIN * across(1 - COVERED, ({ turn }) => turn),
    mostOffset: OFFSET_MARGIN * across(COVERED, ({ offset }) => offset),
  };
}
