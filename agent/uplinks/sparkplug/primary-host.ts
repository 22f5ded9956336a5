import { z } from 'zod';

const stateSchema = z.object({ online: z.boolean(), timestamp: z.number() });

export type HostNews = 'online' | 'offline' | 'outdated' | 'unreadable';

/** Follows the STATE messages of the primary host during one connection. */
export class PrimaryHost {
  #timestamp = -Infinity;

  hear(payload: Buffer): HostNews {
    const state = parseState(payload);
    if (!state) return 'unreadable';
    // A host's will carries the time of its birth: an equal time is news, an earlier one is a former session's.
    if (state.timestamp < this.#timestamp) return 'outdated';
    this.#timestamp = state.timestamp;
    return state.online ? 'online' : 'offline';
  }
}

function parseState(payload: Buffer): z.infer<typeof stateSchema> | undefined {
  try {
    return stateSchema.parse(JSON.parse(payload.toString()));
  } catch {
    return undefined;
  }
}
