import { formatQuantity } from '../../../foundation/quantity.ts';
import { type Band, type BandState, scoreBand } from './band.ts';
import type { Member } from './member.ts';

/** Holds each input's smoothed level against its band. */
export function levelCheck(bands: readonly (Band | null)[], states: (BandState | null)[], threshold: number): Member {
  const shares = new Float64Array(bands.length);
  const latest = new Float64Array(bands.length);
  return {
    shares,
    diagnose: () => ({ name: 'step', origin: 'process' }),
    score(values) {
      latest.set(values);
      for (let input = 0; input < bands.length; input++) {
        const band = bands[input];
        const state = states[input];
        const isJudged = band && state && !Number.isNaN(values[input]);
        shares[input] = isJudged ? scoreBand(band, state, values[input], threshold) : NaN;
      }
    },
    describe(input, { name, unit }) {
      const { centre, offset } = states[input] as BandState;
      const side = offset > 0 ? 'above' : 'below';
      return `${name} is ${formatQuantity(latest[input], unit)}, and stays ${side} its usual ${formatQuantity(centre, unit)} (level)`;
    },
  };
}
