import type { Milliseconds } from '../../../foundation/duration.ts';
import { STEP, SteamTurbine } from './plant.ts';

const QUANTITIES = [
  'load',
  'inletPressure',
  'inletTemperature',
  'exhaustPressure',
  'exhaustTemperature',
  'efficiency',
  'vibration',
  'bearingTemperature',
  'oilTemperature',
  'efficiencyLoss',
  'precritical',
] as const;

export type SteamQuantity = (typeof QUANTITIES)[number];
export type SteamHistory = Readonly<Record<SteamQuantity | 'times', Float64Array>>;

/** A row every 10 minutes, for `span` or until the turbine trips. `beforeRow` may start and end faults. */
export function steamHistory(
  turbine: SteamTurbine,
  start: number,
  span: Milliseconds,
  beforeRow?: (time: number) => void,
): SteamHistory {
  const times: number[] = [];
  const columns = QUANTITIES.map((name) => [name, [] as number[]] as const);
  for (let time = start; time < start + span; time += STEP) {
    beforeRow?.(time);
    turbine.advanceTo(time);
    if (turbine.tripped) break;
    times.push(time);
    for (const [name, values] of columns) values.push(Number(turbine[name]));
  }
  const all = [['times', times] as const, ...columns];
  return Object.fromEntries(all.map(([name, values]) => [name, Float64Array.from(values)])) as SteamHistory;
}

/** A healthy stretch, and then a run-up that ends in a trip. */
export function runToTrip(seed: number, start: number, healthy: Milliseconds): SteamHistory {
  const turbine = new SteamTurbine(seed, start);
  return steamHistory(turbine, start, Infinity, (time) => {
    if (time >= start + healthy) turbine.faults.add('run-up');
  });
}
