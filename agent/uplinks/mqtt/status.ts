import { type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import type { Log } from '../../../foundation/log.ts';
import type { Condition } from '../../remote/condition.ts';
import type { SiteReport } from '../../remote/report.ts';
import type { Channel, Outcome } from '../channel.ts';
import { SizeLimit } from '../size-limit.ts';
import { Trouble } from '../trouble.ts';
import type { Presence } from '../uplink.ts';
import { StatusPace } from './status-pace.ts';

/** Some brokers hang up after a refusal, so the status then stands back and leaves the link to the events. */
const PAUSE_AFTER_REFUSAL: Milliseconds = 45 * SECOND;
const LOOK_EVERY: Milliseconds = SECOND;
/** Each look wakes the process, so they thin out after a while with no event, report, problem or release to follow. */
const QUIET_AFTER: Milliseconds = 15 * SECOND;
const QUIET_LOOK_EVERY: Milliseconds = 5 * SECOND;

export interface StatusParts {
  readonly presence: () => Presence;
  readonly condition: () => Condition | undefined;
  /** The uplink's place in the journal. */
  readonly delivered: () => number;
  readonly heartbeat: Milliseconds;
  /** Hears each report of a running gateway that the broker has taken. */
  readonly onReported: (report: string) => void;
  readonly log: Log;
}

/** Keeps the retained status up to date, one message at a time. */
export class StatusReporter {
  readonly #parts: StatusParts;
  readonly #pace: StatusPace;
  readonly #trouble: Trouble;
  readonly #sizeLimit = new SizeLimit();
  #channel: Channel | undefined;
  #busy: Channel | undefined;
  #pause: NodeJS.Timeout | undefined;
  #looks: NodeJS.Timeout | undefined;
  #isQuiet = false;
  #stirredAt = 0;
  /** The journal's end at the last two looks. Later events are merely on their way, and are no backlog. */
  #ends = [Infinity, Infinity];

  constructor(parts: StatusParts) {
    this.#parts = parts;
    this.#pace = new StatusPace(parts.heartbeat);
    this.#trouble = new Trouble(parts.log);
  }

  /** The broker holds the will from the moment of connecting, so it leaves out whatever would go stale. */
  will(): string {
    const { gateway, version, journal } = this.#parts.presence();
    return JSON.stringify({ gateway, version, journal, online: false });
  }

  /** Reports on a new channel, or pauses when given none. */
  use(channel: Channel | undefined): Promise<void> {
    this.#channel = channel;
    this.#pace.forget();
    this.#ends = [Infinity, Infinity];
    this.#scheduleLooks(false);
    const sent = this.refresh();
    if (channel) this.#ends.fill(this.#end(this.#parts.condition()));
    return sent;
  }

  /** Sends the status although nothing has changed, and gives it. */
  async resend(): Promise<SiteReport> {
    this.#pace.forget();
    await this.refresh();
    return this.#report(this.#parts.presence(), this.#condition(), true);
  }

  /** Reports if there is reason to. */
  refresh(): Promise<void> {
    this.#stirredAt = performance.now();
    if (this.#isQuiet) this.#scheduleLooks(false);
    return this.#reportIfDue(this.#channel && this.#condition());
  }

  async #reportIfDue(condition: Condition | undefined): Promise<void> {
    const channel = this.#channel;
    if (!channel || this.#busy === channel || this.#pause) return;
    const presence = this.#parts.presence();
    if (!this.#pace.admits(presence, condition)) return;
    this.#busy = channel;
    const outcome = await this.#send(channel, this.#report(presence, condition, true));
    if (this.#channel !== channel) return;
    this.#busy = undefined;
    if (outcome.kind === 'acknowledged') {
      this.#trouble.recover('The status message is accepted again.');
      void this.refresh();
    } else if ('reason' in outcome) {
      this.#pace.forget();
      this.#trouble.report(`The status message is refused (${outcome.reason}). Check the broker's permissions.`);
      this.#pause = setTimeout(() => {
        this.#pause = undefined;
        void this.refresh();
      }, PAUSE_AFTER_REFUSAL).unref();
    }
  }

  /** Reports a clean stop. True if the broker took it. */
  async signOff(): Promise<boolean> {
    const channel = this.#channel;
    this.#channel = undefined;
    clearInterval(this.#looks);
    const report = (): SiteReport => this.#report(this.#parts.presence(), this.#parts.condition(), false);
    return channel !== undefined && (await this.#send(channel, report())).kind === 'acknowledged';
  }

  #scheduleLooks(isQuiet: boolean): void {
    this.#isQuiet = isQuiet;
    clearInterval(this.#looks);
    const every = isQuiet ? Math.min(QUIET_LOOK_EVERY, this.#parts.heartbeat / 10) : 0;
    if (this.#channel) this.#looks = setInterval(() => this.#look(), Math.max(LOOK_EVERY, every)).unref();
  }

  #look(): void {
    const condition = this.#parts.condition();
    const now = performance.now();
    if (condition?.problems.length || Object.keys(condition?.releases ?? {}).length > 0) this.#stirredAt = now;
    const isQuiet = now - this.#stirredAt > QUIET_AFTER;
    if (isQuiet !== this.#isQuiet) this.#scheduleLooks(isQuiet);
    this.#ends = [this.#ends[1], this.#end(condition)];
    void this.#reportIfDue(this.#condition(condition));
  }

  #end(condition: Condition | undefined): number {
    return this.#parts.delivered() + (condition?.backlog.events ?? 0);
  }

  #condition(condition = this.#parts.condition()): Condition | undefined {
    if (!condition || this.#parts.delivered() < this.#ends[0]) return condition;
    return { ...condition, backlog: { ...condition.backlog, events: 0 } };
  }

  #report(presence: Presence, condition: Condition | undefined, online: boolean): SiteReport {
    const { releases, ...rest } = condition ?? {};
    return { ...presence, online, ...rest, ...releases, heartbeat: this.#parts.heartbeat };
  }

  async #send(channel: Channel, report: SiteReport): Promise<Outcome> {
    const send = async (payload: string): Promise<Outcome> => {
      const outcome = await channel(payload);
      if (outcome.kind === 'acknowledged' && report.online) this.#parts.onReported(payload);
      return outcome;
    };
    const whole = JSON.stringify(report);
    const { alarms, ...rest } = report;
    if (this.#sizeLimit.allows(whole) || alarms.length === 0) {
      const outcome = await send(whole);
      this.#sizeLimit.learn(whole, outcome);
      if (outcome.kind !== 'too-large') return outcome;
    }
    return send(JSON.stringify({ ...rest, alarmCount: alarms.length, shortened: true }));
  }
}
