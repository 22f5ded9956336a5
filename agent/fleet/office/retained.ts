import { setTimeout as sleep } from 'node:timers/promises';
import type { Milliseconds } from '../../../foundation/duration.ts';
import type { Outcome } from '../../uplinks/channel.ts';
import type { Listener } from '../../uplinks/mqtt/listeners.ts';
import type { Session } from '../../uplinks/mqtt/session.ts';
import { isWild } from '../../uplinks/mqtt/topic-filter.ts';

const LULL: Milliseconds = 100;
/** Mosquitto queues 1,000 packets for a client by default, and silently drops what does not fit. */
const SURELY_WHOLE = 900;
const MOST_CHECKS = 3;

export type Snapshot = Outcome | { readonly kind: 'cut-short' };

interface Pass {
  readonly outcome: Outcome;
  readonly count: number;
  readonly first?: string;
  /** How often the witness arrived. */
  readonly sightings: number;
}

/**
 * Subscribes, and resolves once the retained messages are in. A large set is checked by asking for it again with one
 * of its topics, the witness, as a second filter. That is queued behind the whole set, so it comes twice only if all fit.
 */
export async function takeRetained(session: Session, filter: string, listener: Listener): Promise<Snapshot> {
  let pass = await takeOnce(session, filter, listener);
  for (let check = 0; pass.outcome.kind === 'acknowledged' && pass.count > SURELY_WHOLE; check++) {
    if (check === MOST_CHECKS) return { kind: 'cut-short' };
    pass = await takeOnce(session, filter, listener, pass.first);
    // A broker that denies the second filter leaves the set unchecked.
    if (pass.sightings > 1 || pass.outcome.kind === 'refused') return { kind: 'acknowledged' };
  }
  return pass.outcome;
}

/**
 * MQTT marks no end to retained messages. At QoS 0 none waits for an acknowledgement, so the answer to a ping comes
 * behind all that are queued. A cluster may look them up in the background, so the end is a lull closed by such a ping.
 */
async function takeOnce(session: Session, filter: string, listener: Listener, witness?: string): Promise<Pass> {
  const seen = { count: 0, sightings: 0, first: undefined as string | undefined };
  let lastAt = 0;
  const counting: Listener = (payload, topic, retained) => {
    if (retained) {
      lastAt = performance.now();
      seen.count++;
      seen.first ??= topic;
      if (topic === witness) seen.sightings++;
    }
    listener(payload, topic, retained);
  };
  // This covers the witness, and leaves alone a subscription to that very topic.
  const second = witness && `${witness}/#`;
  let outcome = await session.subscribe(filter, counting, 0, second);
  lastAt = performance.now();
  const isSingle = !isWild(filter);
  if (isSingle && outcome.kind === 'acknowledged') outcome = await session.roundTrip();
  for (let before = -1; outcome.kind === 'acknowledged' && seen.count !== before && !(isSingle && seen.count > 0); ) {
    // A ping into a full queue would be dropped too, so it waits until the flow has stopped.
    do {
      before = seen.count;
      await sleep(Math.max(0, lastAt + LULL - performance.now()));
    } while (seen.count !== before);
    outcome = await session.roundTrip();
  }
  if (second) void session.unsubscribe(second);
  return { ...seen, outcome };
}
