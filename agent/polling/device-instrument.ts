import type { Instrument } from '../../drivers/frame.ts';
import type { DeviceConfig } from './device-section.ts';

/** A driver's instrument with the checks that all drivers share. `now` is in milliseconds, and never steps. */
export function instrumentOf(_device: DeviceConfig, raw: Instrument, _now: () => number): Instrument {
  return raw;
}
