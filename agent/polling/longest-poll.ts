import { MINUTE, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import type { BusConfig, DeviceConfig } from './section.ts';

/** For opening the port, and for a stall of the process. */
const GRACE: Milliseconds = MINUTE;
/** A request may also wait for silence, be probed for, and be repeated on a new connection. */
const WAITS_PER_TRY = 4;
/** The most that a sensor can announce, in three digits. */
const LONGEST_SDI12_MEASUREMENT: Milliseconds = 999 * SECOND;

/** How long a poll may take when each of its requests waits for one of every other device, and all of them time out. */
export function longestPoll(
  bus: BusConfig,
  devices: readonly (DeviceConfig & { readonly retries?: number; readonly pause?: Milliseconds })[],
): Milliseconds {
  const { requests, wireTimes } = bus.driver.plan(bus, devices);
  const measuring = bus.type === 'sdi12' ? LONGEST_SDI12_MEASUREMENT : 0;
  let round: Milliseconds = 0;
  for (const { name, timeout, retries = 0, pause = 0 } of devices) {
    const oneTry = WAITS_PER_TRY * (timeout + pause) + (wireTimes?.get(name) ?? 0) + measuring;
    round += (1 + retries) * oneTry;
  }
  const mostRequests = Math.max(1, ...[...requests.values()].map(({ length }) => length));
  return GRACE + mostRequests * round;
}
