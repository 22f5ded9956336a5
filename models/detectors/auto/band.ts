import { z } from 'zod';
import type { Profile } from './profile.ts';

/** The weight of a new reading in the smoothed level: as much smoothing as a mean of 12 rows. */
const SMOOTHING = 2 / (12 + 1);
const WARM_ROWS = 12;
const SIGMAS = 4.5;
/** A signal that looked like white noise in its history still drifts a little afterwards. */
const LEAST_SIGMAS = 6;
/**
 * A level that has left the band is back only within this share of its fault's size, averaged over this many rows.
 * So a fault at the band's edge is one alarm and is not learnt as normal, while a large one ends at the edge.
 */
const RETURN_SHARE = 0.4;
const FAULT_ROWS = 24;
/** A reading counts for at most this many half-widths, so that no spike moves the level out of the band. */
const LARGEST_PULL = 3;
/** The level is kept within this many thresholds, so that a large fault clears as quickly as a small one. */
const FURTHEST = 1.3;
/**
 * A machine that is mended after a gross fault, this many half-widths out for this many rows, seldom settles just
 * where it was. Its band is then wider by this much, and narrows as the centre follows.
 */
const GROSS = 10;
const GROSS_ROWS = 24;
const SETTLING_SLACK = 2;

/** Where a signal's smoothed level belongs. */
export const bandSchema = z.strictObject({
  centre: z.number(),
  halfWidth: z.number().positive(),
  /** The centre follows healthy readings with this time constant, and so keeps up with the seasons. */
  memoryRows: z.number().min(1),
});
export type Band = z.infer<typeof bandSchema>;

export interface BandState {
  centre: number;
  /** Of the smoothed level from the centre, in half-widths. */
  offset: number;
  /** Readings still needed before it can be told to be well. */
  coldRows: number;
  grossRows: number;
  slack: number;
  /** Of the fault that stands, if one does, in half-widths. */
  faultSize?: number;
}

export function learnBand({ tame, memoryRows, mean, spread, wander, resolution }: Profile): Band {
  let level = 0;
  let squares = 0;
  let count = 0;
  for (let row = 0; row < tame.length; row++) {
    if (Number.isNaN(tame[row])) continue;
    level += SMOOTHING * (tame[row] - mean - level);
    squares += level ** 2;
    count++;
  }
  const ofWhiteNoise = spread * Math.sqrt(SMOOTHING / (2 - SMOOTHING));
  const levelSpread = Math.max(Math.sqrt(squares / count), ofWhiteNoise);
  // A history shows less of a slow signal than of a quick one, so the band widens with the wander.
  const halfWidth = Math.max(Math.max(LEAST_SIGMAS, SIGMAS * wander) * levelSpread, resolution / 2);
  return { centre: mean, halfWidth, memoryRows };
}

export function newBandState({ centre }: Band, suspicious = false): BandState {
  return { centre, offset: 0, coldRows: suspicious ? WARM_ROWS : 0, grossRows: 0, slack: 0 };
}

function clamp(value: number, bound: number): number {
  return Math.max(-bound, Math.min(bound, value));
}

/** The score of a level this many half-widths out, kept above `edge` for as long as its fault lasts. */
function holdFault(state: BandState, size: number, pull: number, edge: number): number {
  if (size > edge) {
    const earlier = state.faultSize ?? edge;
    state.faultSize = earlier + (Math.abs(pull) - earlier) / FAULT_ROWS;
    return size;
  }
  const unreturned = size / (RETURN_SHARE * (state.faultSize ?? Infinity));
  if (unreturned > 1) return edge * Math.min(unreturned, FURTHEST);
  state.faultSize = undefined;
  return size;
}

/** Takes a good reading. The score is 1 at the band's edge. */
export function scoreBand(band: Band, state: BandState, value: number, threshold: number): number {
  const edge = Number.isFinite(threshold) ? Math.max(1, threshold) : 1;
  const halfWidth = band.halfWidth * (1 + state.slack);
  const pull = clamp((value - state.centre) / halfWidth, LARGEST_PULL * edge);
  const offset = state.offset + SMOOTHING * (pull - state.offset);
  const score = holdFault(state, Math.abs(offset), pull, Math.max(1, threshold));
  state.offset = clamp(offset, FURTHEST * threshold);
  state.grossRows = Math.abs(value - state.centre) > GROSS * edge * band.halfWidth ? state.grossRows + 1 : 0;
  if (state.grossRows >= GROSS_ROWS) state.slack = SETTLING_SLACK;
  if (score <= Math.max(1, threshold)) {
    state.centre += (pull * halfWidth) / band.memoryRows;
    state.slack -= state.slack / band.memoryRows;
  }
  if (state.coldRows > 0) state.coldRows--;
  return score;
}
