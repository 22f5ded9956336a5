import { MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import { type Row, valueIn } from '../detector.ts';
import { ABSENT, type Roles } from './roles.ts';

const PERIOD: Milliseconds = 10 * MINUTE;
const STANDARD_KELVIN = 288.15;
const ZERO_CELSIUS = 273.15;
/** A limit this near the highest one holds nothing back. */
const FULL_LIMIT = 0.99;

/** How to read a turbine's inputs. */
export interface Wiring {
  readonly roles: Roles;
  readonly elevation: number;
  readonly normalStatus?: number;
  readonly iceStatus?: number;
  /** Given where the curtailment input is a power limit, not a flag: its value when nothing is held back. */
  readonly fullLimit?: number;
}

/** Ten-minute means, and whether each flag stood at any time in them. */
export interface Period {
  /** Corrected to standard air density. */
  wind: number;
  power: number;
  temperature: number;
  rows: number;
  startedAt: number;
  followsGap: boolean;
  isAbnormal: boolean;
  isStoppedForIce: boolean;
  isCurtailed: boolean;
  isCurtailmentKnown: boolean;
  isHeated: boolean;
}

export function emptyPeriod(): Period {
  const flags = { isAbnormal: false, isStoppedForIce: false, isCurtailed: false, isHeated: false };
  return {
    wind: 0,
    power: 0,
    temperature: 0,
    rows: 0,
    startedAt: NaN,
    followsGap: false,
    isCurtailmentKnown: true,
    ...flags,
  };
}

export function periodLength(interval: Milliseconds): Milliseconds {
  return Math.max(1, Math.round(PERIOD / interval)) * interval;
}

/** The wind that would carry the same power in standard air, with pressure from the standard atmosphere. */
export function correctedWind(wind: number, celsius: number, elevation: number): number {
  const pressureRatio = (1 - 2.2557e-5 * elevation) ** 5.25588;
  const densityRatio = (pressureRatio * STANDARD_KELVIN) / (celsius + ZERO_CELSIUS);
  return wind * Math.cbrt(densityRatio);
}

function optional(row: Row, input: number): number {
  return input === ABSENT ? NaN : valueIn(row, input);
}

function add(open: Period, row: Row, { roles, normalStatus, iceStatus, fullLimit }: Wiring): void {
  const status = optional(row, roles.status);
  const curtailment = optional(row, roles.curtailment);
  open.isAbnormal ||= !Number.isNaN(status) && normalStatus !== undefined && status !== normalStatus;
  open.isStoppedForIce ||= status === iceStatus;
  open.isCurtailed ||= fullLimit === undefined ? Math.abs(curtailment) > 0 : curtailment < FULL_LIMIT * fullLimit;
  open.isCurtailmentKnown &&= !Number.isNaN(curtailment);
  open.isHeated ||= optional(row, roles.heating) > 0;

  const wind = valueIn(row, roles.wind);
  const power = valueIn(row, roles.power);
  const temperature = valueIn(row, roles.temperature);
  const isPossible = wind >= 0 && wind < 100 && Math.abs(temperature) < 90 && Math.abs(power) < 1e12;
  if (!isPossible) return;
  open.wind += wind;
  open.power += power;
  open.temperature += temperature;
  open.rows++;
}

/** Adds a row to the sums in `open`, and returns the period that it completes. Means are NaN if no row was whole. */
export function takeRow(open: Period, row: Row, wiring: Wiring, interval: Milliseconds): Period | undefined {
  const length = periodLength(interval);
  if (row.steps * interval > 1.5 * length || row.time < open.startedAt) {
    Object.assign(open, emptyPeriod(), { followsGap: true });
  }
  if (Number.isNaN(open.startedAt)) open.startedAt = row.time;
  add(open, row, wiring);
  if (row.time - open.startedAt + 1.5 * interval <= length) return undefined;

  const temperature = open.temperature / open.rows;
  const wind = correctedWind(open.wind / open.rows, temperature, wiring.elevation);
  const period = { ...open, wind, temperature, power: open.power / open.rows };
  Object.assign(open, emptyPeriod());
  return period;
}
