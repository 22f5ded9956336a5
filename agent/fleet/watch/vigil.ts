import { MINUTE, type Milliseconds } from '../../../foundation/duration.ts';

const LONGEST_PING_GAP: Milliseconds = 5 * MINUTE;
const PINGS_IN_GRACE = 3;
const HEARTBEAT_SLACK = 1.1;
/** After an outage a gateway retries within a tenth of its length, and two minutes at most. */
const SETTLING_SHARE = 0.2;
const LONGEST_SETTLING: Milliseconds = 3 * MINUTE;

/** What a site's status says. `time` is only ever compared for equality: the gateway's clock may be anything. */
export interface Sighting {
  readonly online: boolean;
  readonly time?: string;
  readonly heartbeat?: Milliseconds;
}

/** Spans count only while the watcher runs and has the broker, so neither's outage is held against a site. */
interface Watched extends Sighting {
  /** Since the last sign of life. */
  quiet: Milliseconds;
  /** Since there has been reason to think it gone. Absent while there is none. */
  doubted?: Milliseconds;
  /** It has answered a ping before. One that never has may just be denied the topic. */
  answers?: boolean;
  silent?: boolean;
}

export interface VigilState {
  readonly sites: Map<string, Watched>;
  /** How long the broker has been out of reach since it was last held for long enough to judge sites. */
  outage: Milliseconds;
  brokerLost?: boolean;
}

/** `denied`: the broker did not let it out, which says nothing of the site. */
export type PingOutcome = 'answered' | 'unanswered' | 'denied';

export interface VigilParts {
  readonly grace: Milliseconds;
  /** `done` is called once, later. */
  readonly ping: (site: string, done: (outcome: PingOutcome) => void) => void;
  readonly onSilence: (site: string, silent: boolean) => void;
  readonly onBroker: (lost: boolean) => void;
}

/** Decides when a site, or the broker, has been gone for too long. It has no clock: time passes by `advance`. */
export class Vigil {
  readonly #state: VigilState;
  readonly #parts: VigilParts;
  /** For each site in doubt on this connection: the wait for its next ping, which is infinite while one is out. */
  readonly #pings = new Map<string, { wait: Milliseconds; failed?: boolean }>();
  #connectedFor: Milliseconds | undefined;

  constructor(state: VigilState, parts: VigilParts) {
    this.#state = state;
    this.#parts = parts;
  }

  /** Call after the retained statuses. A restarted broker sends no wills, so every site that can answer is asked. */
  connected(): void {
    this.#connectedFor = 0;
    this.#pings.clear();
    for (const site of this.#state.sites.values()) if (site.heartbeat) site.doubted ??= 0;
  }

  disconnected(): void {
    this.#connectedFor = undefined;
    this.#pings.clear();
  }

  /** The same retained status comes again on each connection, and is no news. */
  sighted(id: string, { online, time, heartbeat }: Sighting): void {
    const before = this.#state.sites.get(id);
    const hasSpoken = time !== undefined && time !== before?.time;
    if (before?.online === online && !hasSpoken) return;
    // A will says nothing of the heartbeat.
    const said = time === undefined ? {} : { time, heartbeat };
    const site: Watched = { quiet: 0, ...before, ...said, online };
    this.#state.sites.set(id, site);
    this.#pings.delete(id);
    if (online) this.#heard(id, site);
    else if (hasSpoken || !site.answers || site.doubted === undefined) site.doubted = 0;
    // Finds out whether this site can be asked at all.
    if (site.heartbeat && !site.answers) site.doubted ??= 0;
  }

  forget(id: string): void {
    this.#state.sites.delete(id);
    this.#pings.delete(id);
  }

  advance(span: Milliseconds): void {
    const state = this.#state;
    if (this.#connectedFor === undefined) {
      state.outage += span;
      if (state.outage >= this.#parts.grace) this.#setBrokerLost(true);
      return;
    }
    this.#connectedFor += span;
    if (this.#connectedFor >= Math.min(LONGEST_SETTLING, state.outage * SETTLING_SHARE)) {
      state.outage = 0;
      this.#setBrokerLost(false);
    }
    for (const [id, site] of state.sites) {
      site.quiet += span;
      if (site.doubted !== undefined) site.doubted += span;
      else if (site.heartbeat && site.quiet > site.heartbeat * HEARTBEAT_SLACK) site.doubted = 0;
      else continue;
      if (site.heartbeat) this.#pingWhenDue(id, site, span);
      if (site.silent || state.outage > 0 || !this.#isGone(id, site)) continue;
      site.silent = true;
      this.#parts.onSilence(id, true);
    }
  }

  #isGone(id: string, { online, heartbeat, answers, quiet, doubted = 0 }: Watched): boolean {
    const { grace } = this.#parts;
    if (doubted < grace) return false;
    if (!heartbeat) return true;
    return this.#pings.get(id)?.failed === true && (!online || answers === true || quiet >= heartbeat + grace);
  }

  #pingWhenDue(id: string, site: Watched, span: Milliseconds): void {
    const ping = this.#pings.get(id) ?? { wait: 0 };
    this.#pings.set(id, ping);
    ping.wait -= span;
    if (ping.wait > 0) return;
    ping.wait = Infinity;
    this.#parts.ping(id, (outcome) => {
      // A newer status, or a lost connection, has overtaken this ping.
      if (this.#pings.get(id) !== ping) return;
      if (outcome === 'answered') {
        site.answers = true;
        this.#heard(id, site);
        return;
      }
      if (outcome === 'denied') site.answers = false;
      ping.failed = true;
      ping.wait = Math.min(LONGEST_PING_GAP, this.#parts.grace / PINGS_IN_GRACE);
    });
  }

  #heard(id: string, site: Watched): void {
    site.quiet = 0;
    site.doubted = undefined;
    this.#pings.delete(id);
    if (!site.silent) return;
    site.silent = false;
    this.#parts.onSilence(id, false);
  }

  #setBrokerLost(lost: boolean): void {
    if ((this.#state.brokerLost ?? false) === lost) return;
    this.#state.brokerLost = lost;
    this.#parts.onBroker(lost);
  }
}
