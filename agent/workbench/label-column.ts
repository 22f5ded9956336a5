import { countOf } from '../../models/statistics.ts';
import type { Table } from '../../models/table.ts';

/**
 * 1 for each row that a label marks. An empty cell is normal, because people mark only the faults. But a signal of
 * another device or tag has rows of its own and writes its zeros, so its last value stands until the next.
 */
export function abnormalRows(label: Float64Array, { values }: Table): Uint8Array {
  const marks = countOf(label, Number.isFinite);
  const isApart = (input: Float64Array): boolean => {
    const shared = input.reduce((count, value, row) => count + Number(!Number.isNaN(value + label[row])), 0);
    return 2 * shared < Math.min(marks, countOf(input, Number.isFinite));
  };
  const stands = marks < label.length && label.includes(0) && values.some(isApart);
  const abnormal = new Uint8Array(label.length);
  for (let row = 0; row < label.length; row++) {
    if (label[row] || (stands && Number.isNaN(label[row]) && abnormal[row - 1])) abnormal[row] = 1;
  }
  return abnormal;
}
