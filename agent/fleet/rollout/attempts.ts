import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { formatDuration, MINUTE, type Milliseconds, parseDuration, SECOND } from '../../../foundation/duration.ts';
import { NoAnswer } from '../office/ask.ts';
import type { Office } from '../office/office.ts';
import { gatewayOf, readPayload, type Site } from '../office/sites.ts';
import { isTrying, type Parcel } from './parcel.ts';
import type { SiteOutcome } from './result.ts';
import { ReleaseRefusal, transferRelease } from './send.ts';
import { outcomeOfRefusal, reportsReleases, standingOf } from './standing.ts';

/** `unreached`: the release never arrived. `silent`: it did, and no verdict followed. */
export type Ending = SiteOutcome | { readonly state: 'unreached' | 'silent'; readonly reason: string };

export interface AttemptParts {
  readonly office: Office;
  readonly sites: ReadonlyMap<string, Site>;
  readonly timeout: Milliseconds;
  readonly signal: AbortSignal;
  readonly say: (line: string) => void;
}

const LOOK_EVERY: Milliseconds = 100;
/** A site that takes no chunk for this long can catch up later. */
const STALLED_AFTER: Milliseconds = 2 * MINUTE;
const PROGRESS_EVERY: Milliseconds = 10 * SECOND;
const eventSchema = z.object({ type: z.string().startsWith('update.'), message: z.string() });

/** Takes releases to online sites, and learns how each trial ends: from the events, or else from the status. */
export class Attempts {
  readonly #parts: AttemptParts;
  /** By `site/version`. */
  readonly #verdicts = new Map<string, SiteOutcome>();
  readonly #trialLengths = new Map<string, Milliseconds>();

  constructor(parts: AttemptParts) {
    this.#parts = parts;
  }

  async listen(): Promise<this> {
    await this.#parts.office.subscribe('picket/+/events', (payload, topic, retained) => {
      if (!retained && payload.includes('"update.')) this.#hear(gatewayOf(topic), payload);
    });
    return this;
  }

  async attempt(id: string, parcel: Parcel): Promise<Ending> {
    const { version } = parcel.manifest;
    const refusal = isTrying(this.#parts.sites.get(id), version) ? undefined : await this.#transfer(id, parcel);
    if (refusal) return refusal;
    this.#parts.say(`${id} has ${version}, and is trying it.`);
    return this.#awaitVerdict(id, parcel);
  }

  #hear(id: string, payload: Buffer): void {
    const event = readPayload(eventSchema, payload);
    const [, version, news] = /^Release (\S+) (.*)/s.exec(event?.message ?? '') ?? [];
    if (!event || !version) return;
    const key = `${id}/${version}`;
    if (event.type === 'update.confirmed') this.#verdicts.set(key, { state: 'confirmed' });
    else if (event.type === 'update.rolled-back')
      this.#verdicts.set(key, { state: 'failed', reason: news.replace('was rolled back: ', '') });
    else if (event.type === 'update.started')
      this.#trialLengths.set(key, parseDuration(news.replace('is on trial for ', '')) ?? 0);
  }

  /** Undefined once the site has staged it. */
  async #transfer(id: string, { bytes }: Parcel): Promise<Ending | undefined> {
    const { office, sites, timeout, signal, say } = this.#parts;
    let saidAt = performance.now();
    let hasAnswered = false;
    const onProgress = (length: number): void => {
      hasAnswered = true;
      if (performance.now() - saidAt < PROGRESS_EVERY) return;
      saidAt = performance.now();
      say(`${id} has ${Math.floor((100 * length) / bytes.length)}%.`);
    };
    try {
      await transferRelease(office, id, bytes, { timeout: Math.min(timeout, STALLED_AFTER), signal, onProgress });
      return undefined;
    } catch (error) {
      if (signal.aborted) return { state: 'held' };
      if (error instanceof ReleaseRefusal) return outcomeOfRefusal(error);
      if (!(error instanceof NoAnswer)) throw error;
      const site = sites.get(id);
      if (!hasAnswered && site?.online && !reportsReleases(site))
        return { state: 'skipped', reason: 'it answers no offer, so updates are probably off' };
      return { state: 'unreached', reason: 'the transfer stalled' };
    }
  }

  async #awaitVerdict(id: string, parcel: Parcel): Promise<Ending> {
    const { office, sites, timeout, signal } = this.#parts;
    const { version } = parcel.manifest;
    const key = `${id}/${version}`;
    for (let heardAt = performance.now(); !signal.aborted; await sleep(LOOK_EVERY)) {
      const site = sites.get(id);
      // The will of a release on trial carries its version, so only a live report counts.
      const verdict = this.#verdicts.get(key) ?? (site?.online ? standingOf(id, site, parcel) : undefined);
      if (verdict) return verdict.state === 'current' ? { state: 'confirmed' } : verdict;
      if (!office.isConnected || (site?.online && isTrying(site, version))) heardAt = performance.now();
      const unreported = site?.online && !reportsReleases(site) ? (this.#trialLengths.get(key) ?? 0) : 0;
      if (performance.now() - heardAt > timeout + unreported)
        return { state: 'silent', reason: `it took the release, and then gave no news for ${formatDuration(timeout)}` };
    }
    return { state: 'trial' };
  }

  /** A site that has passed may still take the release back, while later ones try it. */
  lateFailure(id: string, parcel: Parcel): SiteOutcome | undefined {
    const verdicts = [
      this.#verdicts.get(`${id}/${parcel.manifest.version}`),
      standingOf(id, this.#parts.sites.get(id), parcel),
    ];
    return verdicts.find((verdict) => verdict?.state === 'failed');
  }
}
