import type { Random } from '../../../foundation/random.ts';

/** A simulated healthy asset. `start` returns what gives each next row, from the time in days. */
export interface HealthySignal {
  readonly name: string;
  readonly columns: readonly string[];
  start(random: Random): (day: number) => number[];
}

const wave = (cycles: number): number => Math.sin(2 * Math.PI * cycles);

/** A first-order autoregression with a standard deviation of 1, which forgets over about `rows`. */
function wander(random: Random, rows: number): () => number {
  const kept = Math.exp(-1 / rows);
  let state = random.normal();
  return () => {
    state = kept * state + Math.sqrt(1 - kept ** 2) * random.normal();
    return state;
  };
}

export const HEALTHY_SIGNALS: readonly HealthySignal[] = [
  {
    name: 'Level with daily and weekly cycles',
    columns: ['level'],
    start(random) {
      const inflow = wander(random, 12);
      return (day) => [
        2 + 0.4 * wave(day) + 0.15 * wave(2 * day) + 0.1 * wave(day / 7) + 0.05 * inflow() + 0.01 * random.normal(),
      ];
    },
  },
  {
    name: 'Vibration with skewed noise',
    columns: ['vibration'],
    start(random) {
      const roughness = wander(random, 4);
      return () => [1.5 * Math.exp(0.2 * roughness() + 0.1 * random.normal())];
    },
  },
  {
    name: 'Pump under a wandering load',
    columns: ['flow', 'pressure', 'current', 'temperature'],
    start(random) {
      const demand = wander(random, 24);
      let heat = 1;
      return (day) => {
        const load = 1 + 0.15 * wave(day) + 0.08 * demand();
        heat += (load ** 2 - heat) / 6;
        const exact = [120 * load, 5 - 1.2 * load ** 2, 12 + 20 * load, 30 + 25 * heat];
        return exact.map((value) => value * (1 + 0.005 * random.normal()));
      };
    },
  },
  {
    name: 'Bridge strain through the seasons',
    columns: ['temperature', 'strain1', 'strain2', 'strain3'],
    start(random) {
      const weather = wander(random, 200);
      return (day) => {
        const temperature = 10 + 10 * wave(day / 365) + 4 * wave(day) + 3 * weather();
        const traffic = 3 * random.normal();
        const strains = [11, 8, -5].map((perDegree) => 200 + perDegree * temperature + traffic + 2 * random.normal());
        return [temperature + 0.1 * random.normal(), ...strains];
      };
    },
  },
];
