import { addressWidth, type ModbusPoint } from './point.ts';
import { mostPerRead, type Span } from './request.ts';

export interface PlannedRead extends Span {
  /** The indices of the points that this read holds whole. */
  readonly points: readonly number[];
}

/**
 * Merges points that touch or overlap into as few reads as the protocol allows. A value is never split between
 * reads, as its halves could come from different moments. Gaps are not read: many devices refuse them.
 */
export function planReads(points: readonly ModbusPoint[]): PlannedRead[] {
  const inOrder = [...points.entries()].sort(([, a], [, b]) => a.table.localeCompare(b.table) || a.address - b.address);
  const reads: { table: Span['table']; address: number; count: number; points: number[] }[] = [];
  for (const [index, point] of inOrder) {
    const { table, address } = point;
    const end = address + addressWidth(point);
    const last = reads.at(-1);
    if (last?.table === table && address <= last.address + last.count && end - last.address <= mostPerRead(table)) {
      last.count = Math.max(last.count, end - last.address);
      last.points.push(index);
    } else reads.push({ table, address, count: end - address, points: [index] });
  }
  return reads;
}
