import type { Instrument } from '../frame.ts';
import { applyConditions, type Condition } from './conditions.ts';
import { type Heartbeat, HeartbeatWatch } from './heartbeat.ts';

/** What a device itself says about whether its values can be trusted. */
export interface Checks {
  readonly conditions: readonly Condition[];
  readonly heartbeat?: Heartbeat;
}

export function checkedInstrument(raw: Instrument, { conditions, heartbeat }: Checks, now: () => number): Instrument {
  const watch = heartbeat && new HeartbeatWatch(heartbeat);
  return {
    points: raw.points,
    async poll() {
      const reading = applyConditions(conditions, await raw.poll());
      return watch ? watch.apply(reading, now()) : reading;
    },
  };
}
