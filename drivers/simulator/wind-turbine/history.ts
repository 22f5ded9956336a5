import type { Milliseconds } from '../../../foundation/duration.ts';
import type { WindTurbine } from './plant.ts';
import { STEP } from './weather.ts';

const QUANTITIES = [
  'wind',
  'power',
  'rotorSpeed',
  'pitch',
  'temperature',
  'vibration',
  'frequency',
  'running',
  'faulted',
  'curtailed',
  'iceMass',
  'lostPower',
] as const;

export type WindQuantity = (typeof QUANTITIES)[number];
export type WindHistory = Readonly<Record<WindQuantity | 'times', Float64Array>>;

/** Runs the turbine on, with a row every 10 minutes. Flags are 0 or 1. */
export function windHistory(turbine: WindTurbine, start: number, span: Milliseconds): WindHistory {
  const times = Float64Array.from({ length: span / STEP }, (_, row) => start + row * STEP);
  const columns = QUANTITIES.map((name) => [name, new Float64Array(times.length)] as const);
  times.forEach((time, row) => {
    turbine.advanceTo(time);
    for (const [name, values] of columns) values[row] = Number(turbine[name]);
  });
  return { times, ...Object.fromEntries(columns) } as WindHistory;
}
