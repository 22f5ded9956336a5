import { setMaxListeners } from 'node:events';
import { MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import { InputError } from '../../../foundation/errors.ts';
import { counted } from '../../cli/output.ts';
import { REFUSED } from '../../updates/refusal.ts';
import { versionOf } from '../../updates/release-head.ts';
import type { Waiting } from '../../updates/transport/pointer.ts';
import type { Office } from '../office/office.ts';
import type { Site } from '../office/sites.ts';
import { printableLines } from '../office/terminal-text.ts';
import { Attempts } from './attempts.ts';
import { BrokerStore, replaces } from './broker-store.ts';
import { compareWith, isTrying, type Parcel } from './parcel.ts';
import type { RolloutResult, SiteOutcome } from './result.ts';
import { reportsReleases, standingOf } from './standing.ts';

export interface RolloutOptions {
  /** The live map from `followSites`. */
  readonly sites: ReadonlyMap<string, Site>;
  /** How many sites must confirm the release before the rest get it, or which. */
  readonly first?: number | readonly string[];
  /** Sites outside this rollout that confirmed it in an earlier run. */
  readonly provenBy?: readonly string[];
  /** How long a site that has the release may stay silent. */
  readonly timeout?: Milliseconds;
  /** Called just before a site is offered its release, or pointed to it. */
  readonly onSend?: (id: string) => void;
  /** Called at the end for a site that was offered its release, and refused it, rolled it back or never got it. */
  readonly onFailure?: (id: string, reason: string) => void;
  /** Takes each line of progress. By default they go to stderr. */
  readonly say?: (line: string) => void;
}

const FIRST_SITES = 3;
const WAVE_GROWTH = 4;
const LARGEST_WAVE = 250;

/**
 * Sends each site its release: a few first, then ever more, and last those that are offline. All that it knows comes
 * from the broker, so a second run resumes the first. It leaves nothing in the broker while the release is unproven.
 */
export async function rollOut(
  office: Office,
  parcels: ReadonlyMap<string, Parcel>,
  options: RolloutOptions,
): Promise<RolloutResult> {
  const { sites, first = FIRST_SITES, provenBy = [], timeout = 15 * MINUTE, onSend } = options;
  const say = (line: string): void => (options.say ?? console.error)(printableLines(line));
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const store = await new BrokerStore(office).read();
  const attempts = await new Attempts({ office, sites, timeout, signal: stopping.signal, say }).listen();
  const parcel = (id: string): Parcel => parcels.get(id) as Parcel;
  const ids = [...parcels.keys()].sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const outcomes = new Map<string, SiteOutcome>();
  const offered = new Set<string>();
  const stalled = new Set<string>();
  /** Sites that have the release, with no verdict: they may yet run it. */
  const silent = new Set<string>();
  let halted: string | undefined;

  const isOwn = (id: string, { release }: Waiting): boolean => release === parcels.get(id)?.id;
  const isSpent = (id: string, waiting: Waiting): boolean => {
    const site = sites.get(id);
    if (!site) return false;
    const version = versionOf(waiting.release);
    const failure = site.failed?.[version];
    // A version that was refused may be signed and left again, and the site has yet to see that copy.
    const hasEnded = failure?.startsWith(REFUSED) ? site.online && !isOwn(id, waiting) : failure !== undefined;
    return hasEnded || compareWith(site, version, waiting.slots) !== 'behind';
  };
  /** An earlier release must reach this site before ours does. */
  const isBehind = (id: string): boolean =>
    store.waitingFor(id).some((one) => !isOwn(id, one) && !isSpent(id, one) && !replaces(parcel(id), one));
  const open = (): string[] => ids.filter((id) => !outcomes.has(id));
  const isReachable = (id: string): boolean => sites.get(id)?.online === true && !stalled.has(id);
  const hasIt = (id: string): boolean =>
    provenBy.includes(id) || ['confirmed', 'current'].includes(outcomes.get(id)?.state ?? '');
  const isProven = (): boolean => provenBy.length > 0 || ids.some(hasIt);
  /** In this run. A site may have the same version from its installer, which says less of this file. */
  const confirmed = (): number => [...outcomes.values()].filter(({ state }) => state === 'confirmed').length;

  function settle(id: string, outcome: SiteOutcome): void {
    outcomes.set(id, outcome);
    if (outcome.state === 'confirmed') say(`${id} confirmed it (${ids.filter(hasIt).length} of ${ids.length}).`);
    if (outcome.state !== 'failed') return;
    halted ??= `Halted: release ${parcel(id).manifest.version} failed at ${id}: ${outcome.reason}.`;
    stopping.abort();
  }

  /** Takes in what the sites have reported meanwhile. */
  function review(): void {
    for (const id of ids) {
      const news = outcomes.has(id) ? attempts.lateFailure(id, parcel(id)) : standingOf(id, sites.get(id), parcel(id));
      if (news) settle(id, news);
    }
  }

  async function visit(id: string, isFirst: boolean): Promise<void> {
    onSend?.(id);
    offered.add(id);
    const { state, reason } = await attempts.attempt(id, parcel(id));
    if (state !== 'silent' && state !== 'unreached') return settle(id, { state, reason });
    if (state === 'silent') silent.add(id);
    if (state === 'silent') return settle(id, { state: isFirst ? 'failed' : 'trial', reason });
    say(`${id} is passed over: ${reason}.`);
    stalled.add(id);
  }

  async function sendWave(wave: string[], isFirst: boolean): Promise<void> {
    say(isFirst ? `First: ${wave.join(', ')}.` : `Widening to ${counted(wave.length, 'more site')}.`);
    await store.withdraw((id, waiting) => wave.includes(id) && isOwn(id, waiting));
    await Promise.all(wave.map((id) => visit(id, isFirst)));
    review();
  }

  /** Sites that an earlier run reached go first again, even if silent, so stopping and starting never widens the trial. */
  async function prove(): Promise<void> {
    const isBegun = (id: string): boolean => isTrying(sites.get(id), parcel(id).manifest.version);
    const rank = (id: string): number => (isBegun(id) ? -1 : Number(isBehind(id)));
    const candidates = (): string[] =>
      open()
        .filter((id) => isBegun(id) || isReachable(id))
        .sort((a, b) => rank(a) - rank(b));
    if (typeof first === 'number') {
      while (!halted && confirmed() < first && candidates().length > 0)
        await sendWave(candidates().slice(0, first - confirmed()), true);
      return;
    }
    const wave = first.filter((id) => !hasIt(id));
    const absent = wave.find((id) => !candidates().includes(id));
    if (absent) throw new InputError(`--first names ${absent}, which is offline, or is not due to get this release.`);
    if (wave.length > 0) await sendWave(wave, true);
    const unproven = first.find((id) => !hasIt(id));
    if (unproven) halted ??= `Halted: ${unproven} did not take the release. Name another with --first.`;
  }

  async function widen(): Promise<void> {
    while (!halted && isProven()) {
      const wave = open().filter((id) => isReachable(id) && !isBehind(id));
      if (wave.length === 0) return;
      await sendWave(wave.slice(0, Math.min(WAVE_GROWTH * Math.max(1, confirmed()), LARGEST_WAVE)), false);
    }
  }

  /** With no site online to prove the release, the first sites are offline ones, and the rest wait for their word. */
  async function leaveForTheRest(): Promise<void> {
    await store.read();
    const hasPointer = (id: string): boolean => store.waitingFor(id).some((waiting) => isOwn(id, waiting));
    let places = isProven() ? Infinity : Number(first) - open().filter(hasPointer).length;
    for (const id of open()) {
      if (sites.has(id) && !reportsReleases(sites.get(id)))
        settle(id, { state: 'held', reason: 'its code cannot catch up unattended. Push again when it is online' });
      else if (hasPointer(id) || places-- > 0) {
        onSend?.(id);
        await store.leave(id, parcel(id));
        settle(id, { state: 'waiting' });
      } else settle(id, { state: 'held', reason: 'no site has confirmed the release yet. Push again when one has' });
    }
  }

  try {
    review();
    if (!halted) await prove();
    await widen();
    if (!halted) await leaveForTheRest();
  } finally {
    stopping.abort();
  }
  for (const id of offered.difference(silent)) {
    const { state, reason = 'the push halted before it arrived' } = outcomes.get(id) ?? { state: 'held' };
    if (['failed', 'blocked', 'skipped', 'held'].includes(state)) options.onFailure?.(id, reason);
  }
  await store.withdraw((id, waiting) => isSpent(id, waiting) || (isOwn(id, waiting) && (!!halted || hasIt(id))));
  await store.sweep();
  const outcomeOf = (id: string): SiteOutcome => ({
    state: 'held',
    version: parcel(id).manifest.version,
    ...outcomes.get(id),
  });
  return { halted, sites: Object.fromEntries(ids.map((id) => [id, outcomeOf(id)])) };
}
