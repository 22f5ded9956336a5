import type { Milliseconds } from '../../foundation/duration.ts';
import { addressWidth, type ModbusPoint } from './point.ts';
import { holdsBits, mostPerRead, type Span } from './request.ts';

export interface PlannedRead extends Span {
  /** The indices of the points that this read holds whole, by address. */
  readonly points: readonly number[];
}

export interface ReadLimits {
  readonly maxRegisters?: number;
  readonly maxBits?: number;
  /** The most unused addresses between two points of one read. */
  readonly maxGap?: number;
  /** Where `maxGap` is not given: the most unused bytes that are quicker to read than to skip. */
  readonly spareBytes?: number;
}

/** How long a device is taken to think before it answers. */
export const USUAL_TURNAROUND: Milliseconds = 5;

/**
 * Merges points into as few reads as the limits allow. A value is never split between reads, as its halves could come
 * from different moments.
 */
export function planReads(points: readonly ModbusPoint[], limits: ReadLimits = {}): PlannedRead[] {
  const { maxRegisters, maxBits, maxGap, spareBytes = 0 } = limits;
  // Not localeCompare, which would bring 2 MiB of collation tables into every agent.
  const inOrder = [...points.entries()].sort(([, a], [, b]) =>
    a.table === b.table ? a.address - b.address : a.table < b.table ? -1 : 1,
  );
  const reads: { table: Span['table']; address: number; count: number; points: number[] }[] = [];
  for (const [index, point] of inOrder) {
    const { table, address } = point;
    const longest = (holdsBits(table) ? maxBits : maxRegisters) ?? mostPerRead(table);
    const widestGap = maxGap ?? (holdsBits(table) ? 8 * spareBytes : spareBytes / 2);
    const end = address + addressWidth(point);
    const last = reads.at(-1);
    if (last?.table === table && address - (last.address + last.count) <= widestGap && end - last.address <= longest) {
      last.count = Math.max(last.count, end - last.address);
      last.points.push(index);
    } else reads.push({ table, address, count: end - address, points: [index] });
  }
  return reads;
}

/**
 * Cuts a read in two at its widest gap, or else near its middle. Points that overlap stay together: a lone register of
 * a wider value is not data in some meters. `gap` is how many unused addresses the cut leaves out.
 */
export function splitRead(
  read: PlannedRead,
  points: readonly ModbusPoint[],
): { readonly parts: readonly PlannedRead[]; readonly gap: number } | undefined {
  const middle = read.address + read.count / 2;
  let best: { place: number; gap: number; offCentre: number } | undefined;
  let end = read.address;
  for (const [place, index] of read.points.entries()) {
    const { address } = points[index];
    const gap = address - end;
    const offCentre = Math.abs(address - middle);
    const isBetter = !best || gap > best.gap || (gap === best.gap && offCentre < best.offCentre);
    if (place > 0 && gap >= 0 && isBetter) best = { place, gap, offCentre };
    end = Math.max(end, address + addressWidth(points[index]));
  }
  if (!best) return undefined;
  const parts = [read.points.slice(0, best.place), read.points.slice(best.place)].map((indices) => {
    const { address } = points[indices[0]];
    const partEnd = Math.max(...indices.map((index) => points[index].address + addressWidth(points[index])));
    return { table: read.table, address, count: partEnd - address, points: indices };
  });
  return { parts, gap: best.gap };
}
