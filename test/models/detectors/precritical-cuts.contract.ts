import { healthy, tableOf } from '../signals.ts';

/** The second input is high in the rows from 300 to 340. */
const runOf = (seed, rise) => [
  healthy(600, seed),
  healthy(600, seed + 100).map((value, row) => value + (row >= 300 && row < 340 ? rise : 0)),
];
const abnormal = new Uint8Array(600).fill(1, 300, 340);

export const runs = [1, 2, 3, 4, 5].map((seed) => ({ table: tableOf(runOf(seed, 2)), abnormal }));
export const well = runOf(9, 0);
export const faulty = runOf(9, 2);
