import { setTimeout as sleep } from 'node:timers/promises';
import type { Milliseconds } from '../../foundation/duration.ts';
import type { Outcome } from '../uplinks/channel.ts';
import type { Listener } from '../uplinks/mqtt/listeners.ts';
import type { Session } from '../uplinks/mqtt/session.ts';

const LULL: Milliseconds = 150;

/**
 * Subscribes, and resolves once the retained messages are in. MQTT marks no end to them. At QoS 0 nothing waits for
 * acknowledgements, so the answer to a ping comes behind all that the broker has queued. A cluster may look them up
 * in the background, so the end is a lull, closed by such a ping, in which none came.
 */
export async function takeRetained(session: Session, filter: string, listener: Listener): Promise<Outcome> {
  let count = 0;
  const counting: Listener = (payload, topic, retained) => {
    if (retained) count++;
    listener(payload, topic, retained);
  };
  let outcome = await session.subscribe(filter, counting, 0);
  if (outcome.kind === 'acknowledged') outcome = await session.roundTrip();
  const isSingle = !/[+#]/.test(filter);
  for (let before = -1; outcome.kind === 'acknowledged' && count !== before && !(isSingle && count > 0); ) {
    before = count;
    await sleep(LULL);
    outcome = await session.roundTrip();
  }
  return outcome;
}
