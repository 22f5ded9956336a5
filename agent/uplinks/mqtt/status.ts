import { type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import type { Log } from '../../../foundation/log.ts';
import type { Channel, Outcome } from '../channel.ts';
import { SizeLimit } from '../size-limit.ts';
import { Trouble } from '../trouble.ts';
import type { Presence } from '../uplink.ts';

/** Some brokers hang up after a refusal, so the status then stands back and leaves the link to the events. */
const PAUSE_AFTER_REFUSAL: Milliseconds = 45 * SECOND;

/** Keeps the retained status up to date with the standing alarms, one message at a time. */
export class StatusReporter {
  readonly #presence: () => Presence;
  readonly #trouble: Trouble;
  readonly #sizeLimit = new SizeLimit();
  #channel: Channel | undefined;
  #busy: Channel | undefined;
  #pause: NodeJS.Timeout | undefined;
  /** The standing alarms, as last acknowledged on this channel. */
  #reported: string | undefined;

  constructor(presence: () => Presence, log: Log) {
    this.#presence = presence;
    this.#trouble = new Trouble(log);
  }

  /** The broker holds the will from the moment of connecting, so it leaves out whatever would go stale. */
  will(): string {
    const { gateway, version, journal } = this.#presence();
    return JSON.stringify({ gateway, version, journal, online: false });
  }

  /** Reports on a new channel, or pauses when given none. */
  use(channel: Channel | undefined): Promise<void> {
    this.#channel = channel;
    this.#reported = undefined;
    return this.refresh();
  }

  /** Reports if the standing alarms have changed. */
  async refresh(): Promise<void> {
    const channel = this.#channel;
    if (!channel || this.#busy === channel || this.#pause) return;
    const presence = this.#presence();
    const alarms = JSON.stringify(presence.alarms);
    if (alarms === this.#reported) return;
    this.#busy = channel;
    const outcome = await this.#send(channel, presence, true);
    if (this.#channel !== channel) return;
    this.#busy = undefined;
    if (outcome.kind === 'acknowledged') {
      this.#reported = alarms;
      this.#trouble.recover('The status message is accepted again.');
      void this.refresh();
    } else if ('reason' in outcome) {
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
    return channel !== undefined && (await this.#send(channel, this.#presence(), false)).kind === 'acknowledged';
  }

  async #send(channel: Channel, presence: Presence, online: boolean): Promise<Outcome> {
    const whole = JSON.stringify({ ...presence, online });
    if (this.#sizeLimit.allows(whole) || presence.alarms.length === 0) {
      const outcome = await channel(whole);
      this.#sizeLimit.learn(whole, outcome);
      if (outcome.kind !== 'too-large') return outcome;
    }
    const { alarms, ...rest } = presence;
    return channel(JSON.stringify({ ...rest, online, alarmCount: alarms.length, shortened: true }));
  }
}
