import { type Milliseconds, parseDuration, SECOND } from '../../../foundation/duration.ts';
import type { SiteSize } from '../noisy-site.ts';
import type { Program } from './program.ts';

export const W1: SiteSize = { devices: 10, points: 20, every: '1s' };
export const W2: SiteSize = { devices: 50, points: 100, every: '100ms' };
/** From a program's first message until its measurement begins. */
export const WARM_UP: Milliseconds = 15 * SECOND;

export interface Station {
  readonly size: SiteSize;
  readonly folder: string;
  readonly modbusPort: number;
  readonly brokerPort: number;
}

/** Values that were read at one time, in milliseconds since 1970. */
export interface Delivery {
  readonly time: number;
  readonly readings: number;
}

/** A program that polls the station's instruments and publishes every reading. */
export interface Contender {
  readonly name: string;
  readonly topics: string;
  start(station: Station): Program;
  deliveriesIn(payload: string): Delivery[];
}

export const periodOf = ({ every }: SiteSize): number => Number(parseDuration(every));
