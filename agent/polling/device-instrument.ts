import type { Instrument } from '../../drivers/frame.ts';
import { checkedInstrument } from '../../drivers/validity/checked-instrument.ts';
import type { DeviceConfig } from './device-section.ts';

/**
 * A driver's instrument with the checks that all drivers share. `now` is in milliseconds, and never steps.
 * A single poll cannot see a heartbeat change, so `isSinglePoll` leaves that check out.
 */
export function instrumentOf(
  { checks }: DeviceConfig,
  raw: Instrument,
  now: () => number,
  { isSinglePoll = false } = {},
): Instrument {
  if (!checks) return raw;
  return checkedInstrument(raw, isSinglePoll ? { conditions: checks.conditions } : checks, now);
}
