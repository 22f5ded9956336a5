import { HOUR, type Milliseconds } from '../../../foundation/duration.ts';
import { seededRandom } from '../../../foundation/random.ts';

/** A station as built. Levels are in m above the floor, and flows in m³/s. */
export interface StationDesign {
  /** m². */
  readonly area: number;
  readonly stopLevel: number;
  readonly startLevel: number;
  readonly assistLevel: number;
  readonly floatLevel: number;
  readonly overflowLevel: number;
  /** Each of the two pumps alone, at full speed, midway between the stop and start levels. */
  readonly capacities: readonly [number, number];
  /** The pump curve: the share of its flow that a pump gains for each metre of level. */
  readonly curve: number;
  /** Two pumps on one main each give this share of their own flow. */
  readonly parallelShare: number;
  /** `variable` slows the pumps as the level falls, so that they run for long and hold it. */
  readonly drive: 'fixed' | 'variable';
  /** In dry weather. */
  readonly meanInflow: number;
  /** Inflow varies by these shares of its mean: with the time of day, and at random. */
  readonly dailySwing: number;
  readonly wander: number;
  /** The time of day (UTC) of the most inflow. */
  readonly peakTime: Milliseconds;
  /** The radar's standard deviation, in m. */
  readonly noise: number;
}

export const DEMO_STATION: StationDesign = {
  area: 12,
  stopLevel: 1,
  startLevel: 2,
  assistLevel: 2.6,
  floatLevel: 3,
  overflowLevel: 4,
  capacities: [0.045, 0.045],
  curve: 0.03,
  parallelShare: 0.9,
  drive: 'fixed',
  meanInflow: 0.015,
  dailySwing: 0.35,
  wander: 0.05,
  peakTime: 13 * HOUR,
  noise: 0.004,
};

/** A fixed-speed station of 2 to 80 m², which in mean dry weather cycles every 12 to 90 minutes. */
export function randomStation(seed: number, changes: Partial<StationDesign> = {}): StationDesign {
  const random = seededRandom(seed ^ 0x5bd1e995);
  const between = (least: number, most: number): number => least + (most - least) * random.uniform();
  const logBetween = (least: number, most: number): number => least * (most / least) ** random.uniform();
  const area = logBetween(2, 80);
  const stopLevel = between(0.5, 1.5);
  const band = between(0.6, 1.8);
  const assistLevel = stopLevel + band + between(0.3, 0.6);
  const floatLevel = assistLevel + between(0.3, 0.5);
  const cycleSeconds = 60 * logBetween(12, 90);
  const load = between(0.15, 0.4);
  // A cycle is the time to fill the band, and then to empty it against the inflow.
  const capacity = (area * band) / (cycleSeconds * load * (1 - load));
  return {
    area,
    stopLevel,
    startLevel: stopLevel + band,
    assistLevel,
    floatLevel,
    overflowLevel: floatLevel + between(1, 2.5),
    capacities: [capacity, capacity * between(0.9, 1.1)],
    curve: between(0.01, 0.06),
    parallelShare: between(0.8, 0.95),
    drive: 'fixed',
    meanInflow: load * capacity,
    dailySwing: between(0.25, 0.55),
    wander: between(0.03, 0.08),
    peakTime: between(10, 16) * HOUR,
    noise: logBetween(0.002, 0.008),
    ...changes,
  };
}
