import { setTimeout as sleep } from 'node:timers/promises';
import { HOUR, MINUTE, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { InputError, messageOf, OperationError } from '../../foundation/errors.ts';
import { isNewer } from '../updates/manifest.ts';
import { overviewOf } from '../updates/overview.ts';
import { Ground, groundOf } from '../updates/refusal.ts';
import { versionOf } from '../updates/release-head.ts';
import { noteRefusal, stageRelease } from '../updates/staging.ts';
import { readState } from '../updates/state.ts';
import { admitOffer, Inbox } from '../updates/transport/partial-release.ts';
import {
  decodePointer,
  MOST_WAITING,
  STORED_CHUNK_BYTES,
  storeOf,
  type Waiting,
} from '../updates/transport/pointer.ts';
import type { Session } from '../uplinks/mqtt/session.ts';
import type { UpdateReceiver } from '../uplinks/uplink.ts';
import { Allowance } from './allowance.ts';

export interface WaitingParts {
  readonly route: string;
  readonly updates: UpdateReceiver;
  readonly eventsSent: () => Promise<void>;
  /** How long a chunk may take before it counts as lost. */
  readonly patience?: Milliseconds;
  /** The pause after a fault that may pass. It doubles with each further one. */
  readonly firstRetry?: Milliseconds;
}

/** Postings, as `release@posted`, that a restart must not fetch or report again. */
interface Note {
  readonly done: string[];
  readonly told: string[];
}

/** Anyone who may publish can write a pointer, and must not fill the link or the journal with them. */
const MOST_FAILURES_AN_HOUR = 10;
/** A first chunk is fetched before any signature is seen, and a pointer that is soon replaced never gets to fail. */
const MOST_HEADS_AN_HOUR = 30;

const FIRST_RETRY: Milliseconds = 5 * MINUTE;
const LONGEST_RETRY: Milliseconds = 6 * HOUR;

const postingOf = ({ release, posted }: Waiting): string => `${release}@${posted}`;

/** Fetches the releases that the office has left in the broker: in order, a chunk at a time, behind the events. */
export class WaitingReleases {
  readonly #parts: WaitingParts;
  readonly #inbox: Inbox<Note>;
  readonly #note: Note;
  readonly #heads = new Allowance(MOST_HEADS_AN_HOUR, HOUR);
  readonly #reports = new Allowance(MOST_FAILURES_AN_HOUR, HOUR);
  #pointer = '';
  #run = new AbortController();
  #work: Promise<void> = Promise.resolve();
  #next: (() => Promise<void>) | undefined;
  #failedAt: number[] = [];

  constructor(parts: WaitingParts) {
    this.#parts = parts;
    this.#inbox = new Inbox(parts.updates.site, parts.route);
    this.#note = { done: [], told: [], ...this.#inbox.readNote() };
  }

  /** Takes anything that arrives on `commands`. False if it is no pointer. */
  receive(payload: Buffer, session: Session): boolean {
    const waiting = decodePointer(payload);
    if (!waiting) return false;
    if (payload.toString() === this.#pointer) return true;
    const isQueued = this.#next !== undefined;
    void this.pause();
    this.#pointer = payload.toString();
    const { signal } = this.#run;
    this.#next = () => this.#persist(waiting, session, signal);
    // Only the latest of many pointers is followed.
    if (!isQueued) this.#work = this.#work.then(() => this.#startNext());
    return true;
  }

  /** Stops until a pointer arrives again. Resolves once a release that is being staged has its verdict. */
  pause(): Promise<void> {
    this.#pointer = '';
    this.#run.abort();
    this.#run = new AbortController();
    return this.#work;
  }

  async #startNext(): Promise<void> {
    const next = this.#next;
    this.#next = undefined;
    await next?.();
  }

  async #persist(list: readonly Waiting[], session: Session, signal: AbortSignal): Promise<void> {
    let pause = this.#parts.firstRetry ?? FIRST_RETRY;
    while (!signal.aborted) {
      // A state that cannot be read is met again, and reported, by whatever else updates this gateway.
      if (await this.#catchUp(list, session, signal).catch(() => false)) return;
      await sleep(pause, undefined, { signal, ref: false }).catch(() => {});
      pause = Math.min(2 * pause, LONGEST_RETRY);
    }
  }

  /** False if it stopped at a fault that may pass. */
  async #catchUp(list: readonly Waiting[], session: Session, signal: AbortSignal): Promise<boolean> {
    for (const waiting of list) {
      const { active, staged, failed } = readState(this.#parts.updates.site);
      this.#failedAt = this.#failedAt.filter((time) => performance.now() - time < HOUR);
      // A trial ends in a restart, which brings the pointer again.
      if (signal.aborted || staged.length > 0) return true;
      if (this.#failedAt.length >= MOST_FAILURES_AN_HOUR) return false;
      const hasFailed = failed.some(({ version }) => version === versionOf(waiting.release));
      if (hasFailed || active.includes(waiting.release) || this.#note.done.includes(postingOf(waiting))) continue;
      try {
        await this.#fetch(waiting, session, signal);
        // Once something newer has replaced it, it is in no list of the state.
        this.#remember('done', waiting);
        return true;
      } catch (error) {
        if (signal.aborted) return true;
        this.#failedAt.push(performance.now());
        this.#tell(waiting, messageOf(error));
        // A lack of room or of permission may pass, and what follows may depend on this release.
        if (!(error instanceof InputError)) return false;
        this.#inbox.remove(waiting.release);
        this.#remember('done', waiting);
        if (groundOf(error) === Ground.faulty) this.#listAsRefused(waiting, error.message);
      }
    }
    return true;
  }

  async #fetch(waiting: Waiting, session: Session, signal: AbortSignal): Promise<void> {
    const { release, size } = waiting;
    const { site } = this.#parts.updates;
    const head = this.#inbox.headOf(release, size) ?? (await this.#head(waiting, session, signal));
    if (admitOffer(head, size, site).id !== release) throw new InputError('The broker holds another in its place.');
    const partial = this.#inbox.open(release, head, size);
    while (!partial.isComplete) {
      const index = Math.floor(partial.length / STORED_CHUNK_BYTES);
      partial.add(index * STORED_CHUNK_BYTES, await this.#chunk(waiting, index, session, signal));
    }
    signal.throwIfAborted();
    await stageRelease(partial.path, site);
    partial.discard();
  }

  async #head(waiting: Waiting, session: Session, signal: AbortSignal): Promise<Buffer> {
    while (!this.#heads.take()) await sleep(MINUTE, undefined, { signal, ref: false });
    return this.#chunk(waiting, 0, session, signal);
  }

  /** Stays subscribed to a chunk that is missing, so it arrives as soon as the office stores it again. */
  async #chunk(waiting: Waiting, index: number, session: Session, signal: AbortSignal): Promise<Buffer> {
    const { updates, eventsSent, patience = 60 * SECOND } = this.#parts;
    const topic = `${storeOf(updates.site.gateway, waiting)}/${index}`;
    const length = Math.min(STORED_CHUNK_BYTES, waiting.size - index * STORED_CHUNK_BYTES);
    const { promise, resolve, reject } = Promise.withResolvers<Buffer>();
    const abort = (): void => reject(signal.reason);
    let timer: NodeJS.Timeout | undefined;
    let isWanted = true;
    signal.throwIfAborted();
    signal.addEventListener('abort', abort);
    const ask = async (): Promise<void> => {
      await eventsSent();
      if (!isWanted) return;
      const outcome = await session.subscribe(topic, (payload) => payload.length === length && resolve(payload));
      const advice = 'Check its permissions, and run "picket fleet push" again.';
      if ('reason' in outcome) reject(new OperationError(`The broker denies ${topic}. ${advice}`));
      else if (isWanted && outcome.kind === 'acknowledged')
        timer = setTimeout(() => this.#tell(waiting, `The broker has lost or withholds ${topic}. ${advice}`), patience);
    };
    ask().catch(reject);
    try {
      return await promise;
    } finally {
      isWanted = false;
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
      void session.unsubscribe(topic);
    }
  }

  /** Or the office would count it as the site's history. A pointer is unsigned, so it cannot disown what has run. */
  #listAsRefused({ release }: Waiting, reason: string): void {
    const { site } = this.#parts.updates;
    const version = versionOf(release);
    if (isNewer(version, overviewOf(site).config ?? '0')) noteRefusal(site, version, reason);
  }

  #tell(waiting: Waiting, reason: string): void {
    if (this.#note.told.includes(postingOf(waiting)) || !this.#reports.take()) return;
    this.#remember('told', waiting);
    const message = `Release ${versionOf(waiting.release)} waits in the broker, and was not taken. ${reason}`;
    this.#parts.updates.report('update.refused', message);
  }

  #remember(list: keyof Note, waiting: Waiting): void {
    const postings = this.#note[list];
    if (postings.push(postingOf(waiting)) > 2 * MOST_WAITING) postings.shift();
    try {
      this.#inbox.writeNote(this.#note);
    } catch {
      // On a full disk it is remembered until the next start.
    }
  }
}
