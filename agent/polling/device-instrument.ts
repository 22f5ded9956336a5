import type { Instrument } from '../../drivers/frame.ts';
import { checkedInstrument } from '../../drivers/validity/checked-instrument.ts';
import type { DeviceConfig } from './device-section.ts';

/** A driver's instrument with the checks that all drivers share. `now` is in milliseconds, and never steps. */
export function instrumentOf({ checks }: DeviceConfig, raw: Instrument, now: () => number): Instrument {
  return checks ? checkedInstrument(raw, checks, now) : raw;
}
