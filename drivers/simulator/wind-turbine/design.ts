import { seededRandom } from '../../../foundation/random.ts';

/** One turbine of a 2 MW pitch-regulated type, and its site. */
export interface TurbineDesign {
  /** The share of the type's aerodynamic power that this rotor makes. */
  readonly rotorQuality: number;
  readonly anemometerGain: number;
  /** The first flapwise mode of a clean blade at rest, in Hz. */
  readonly bladeFrequency: number;
  readonly vibrationGain: number;
  /** In m/s. */
  readonly meanWind: number;
  /** Over the year, in °C. */
  readonly meanTemperature: number;
  /** How often freezing cloud arrives while it is cold enough. 0 leaves icing to the `icing` fault. */
  readonly icingsPerMonth: number;
  readonly curtailmentsPerMonth: number;
  readonly faultStopsPerMonth: number;
}

/** In kW. */
export const RATED_POWER = 2000;
// Wind speeds are in m/s.
export const CUT_IN_WIND = 3;
export const RATED_WIND = 11.5;
export const CUT_OUT_WIND = 25;
// Rotor speeds are in rpm.
export const SLOWEST_ROTOR = 8;
export const FASTEST_ROTOR = 16;

/** Each seed is another turbine of the same type, at a cold site. */
export function randomTurbine(seed: number): TurbineDesign {
  const random = seededRandom(seed ^ 0x77696e64);
  const around = (middle: number, share: number): number => middle * (1 + share * (2 * random.uniform() - 1));
  return {
    rotorQuality: around(1, 0.02),
    anemometerGain: around(1, 0.01),
    bladeFrequency: around(0.9, 0.003),
    vibrationGain: around(1, 0.05),
    meanWind: around(8, 0.08),
    meanTemperature: around(4, 0.4),
    icingsPerMonth: 5,
    curtailmentsPerMonth: 3,
    faultStopsPerMonth: 1.5,
  };
}
