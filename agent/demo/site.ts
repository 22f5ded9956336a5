import type { Responder } from '../../drivers/simulator/modbus/responder.ts';
import type { Milliseconds } from '../../foundation/duration.ts';

/** In beats. */
export const LONGEST_DETECTION = 180;

/** A simulated site, and what the demo needs to tell its story. */
export interface Site {
  readonly title: string;
  /** The simulated time at which the story opens. */
  readonly start: number;
  /** How many times faster than real time it runs. */
  readonly speed: number;
  /** The story's unit of time: one row of its model. */
  readonly beat: Milliseconds;
  /** File names in `models/pretrained`, copied beside the config. */
  readonly models: readonly string[];
  /** The effect of each fault of its plant, by name. */
  readonly faults: Readonly<Record<string, string>>;
  /** The device that a visitor can switch off. */
  readonly fragile: { readonly name: string; readonly unitId: number };
  /** The `buses`, `devices` and `monitors` sections of the config. */
  config(modbusPort: number): string;
  /** One line from the latest polled values, by point. */
  describe(value: (point: string) => number): string;
  simulate(now: () => number): Simulation;
}

export interface Simulation {
  readonly respond: Responder;
  /** In the order of the story. */
  readonly breakdowns: readonly Breakdown[];
  /** Those that are present. Change it at any time. */
  readonly faults: Set<string>;
}

export interface Breakdown {
  /** The monitors that are expected to catch it. None, for something that only looks like a fault. */
  readonly monitors: readonly string[];
  /** Starts the fault, and says what it is. */
  start(): string;
}
