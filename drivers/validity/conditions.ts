import { Quality, type Reading } from '../frame.ts';

/** One point is valid only while another, such as a status register, holds an allowed value. Points are indexes. */
export interface Condition {
  readonly point: number;
  readonly witness: number;
  /** The bits of the witness that count, of its lowest 32; its whole value if absent. */
  readonly mask?: number;
  readonly allowed: readonly number[];
}

/** Whether the point has a value that it should not have. */
export function isBroken({ point, witness, mask, allowed }: Condition, { values, quality }: Reading): boolean {
  if (quality[point] !== Quality.good) return false;
  if (quality[witness] !== Quality.good) return true;
  const value = values[witness];
  if (mask === undefined) return !allowed.includes(value);
  return !Number.isInteger(value) || !allowed.includes((value & mask) >>> 0);
}

/** Marks the points whose conditions fail as invalid, in a copy. */
export function applyConditions(conditions: readonly Condition[], reading: Reading): Reading {
  let result = reading;
  // A point that turns invalid may be the witness of one that was passed already.
  for (let isSettled = false; !isSettled; ) {
    isSettled = true;
    for (const condition of conditions) {
      if (!isBroken(condition, result)) continue;
      if (result === reading) result = { ...reading, values: reading.values.slice(), quality: reading.quality.slice() };
      result.values[condition.point] = Number.NaN;
      result.quality[condition.point] = Quality.invalid;
      isSettled = false;
    }
  }
  return result;
}
