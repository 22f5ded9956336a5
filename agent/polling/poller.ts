import {
  type Frame,
  type Instrument,
  QUALITY_NAMES,
  Quality,
  type QualityName,
  type Reading,
} from '../../drivers/frame.ts';
import type { Milliseconds } from '../../foundation/duration.ts';
import type { Log } from '../../foundation/log.ts';
import type { Cancel, Clock } from '../clock.ts';
import { type PollCounts, type RecentHealth, RecentPolls } from './recent-polls.ts';

/** Its own counts are totals since the device was started. */
export interface DeviceHealth extends PollCounts {
  readonly name: string;
  readonly bus?: string;
  readonly every?: Milliseconds;
  readonly timeout?: Milliseconds;
  readonly recent?: RecentHealth;
  /** Set while polls keep giving no value at all: the quality that they give. */
  readonly outage?: QualityName;
  /** The likely cause of its trouble, and what to try. Only in a status, and absent while all is well. */
  readonly hint?: string;
  /** The time of the last frame with a good value, in ISO 8601. */
  readonly lastGoodTime?: string;
  /** Why the last poll failed, if it did. */
  readonly problem?: string;
  /** How long the last poll took in real time, with its wait for the bus. */
  readonly latency?: Milliseconds;
}

export interface PollingParts {
  readonly clock: Clock;
  readonly log: Log;
  readonly onFrame: (frame: Frame) => void;
}

export interface Poller {
  health(): DeviceHealth;
  /** Whether its last poll failed. */
  isFailing(): boolean;
  /** How long ago the poll that is running, or is next, was due. Negative before then. */
  lateness(): Milliseconds;
  /** No frame follows, not even that of a running poll. */
  stop(): void;
  /** Resolves when the running poll, if there is one, has ended. */
  idle(): Promise<void>;
}

type Condition = 'sound' | 'partly read' | 'unread';

/** Polls at once or when `ready`, then once in each slot of `every`: at its start, or as soon as the previous poll has ended. */
export function startPoller(
  { name, bus, every, timeout }: Pick<DeviceHealth, 'name' | 'bus' | 'timeout'> & { readonly every: Milliseconds },
  instrument: Instrument,
  { clock, log, onFrame }: PollingParts,
  ready?: Promise<unknown>,
): Poller {
  const health: { -readonly [Key in keyof DeviceHealth]: DeviceHealth[Key] } = {
    name,
    bus,
    every,
    timeout,
    polls: 0,
    failed: 0,
    skipped: 0,
  };
  const recent = new RecentPolls(every, clock.steady(), () => {
    const { polls, failed, skipped } = health;
    return { polls, failed, skipped, ...instrument.faults?.() };
  });
  let condition: Condition = 'sound';
  let cancel: Cancel | undefined;
  let lastGood: number | undefined;
  let lastSlot: number | undefined;
  let isStopped = false;
  let due = clock.steady();
  let running: Promise<void> | undefined;

  function begin(): void {
    if (!isStopped) running = poll();
  }

  async function poll(): Promise<void> {
    const slot = Math.floor(clock.steady() / every);
    health.skipped += Math.max(0, slot - (lastSlot ?? slot) - 1);
    lastSlot = slot;
    const started = performance.now();
    const reading = await instrument.poll();
    if (isStopped) return;
    const steadyTime = clock.steady();
    const time = clock.wall(steadyTime);
    // Each frame of a device has a later time than the last.
    due = Math.max((slot + 1) * every, steadyTime + 1);
    cancel = clock.at(due, begin);

    health.latency = Math.round((performance.now() - started) * 10) / 10;
    account(reading, steadyTime);
    const { values, quality, problem } = reading;
    onFrame({ device: name, points: instrument.points, time, steadyTime, values, quality, problem });
  }

  function account({ quality, problem }: Reading, steadyTime: number): void {
    const hasValue = quality.includes(Quality.good);
    health.polls++;
    health.problem = problem;
    if (problem !== undefined) health.failed++;
    if (hasValue) lastGood = steadyTime;
    recent.add(steadyTime, hasValue ? (health.latency ?? 0) : Number.NaN);

    const before = condition;
    if (problem === undefined) condition = 'sound';
    else condition = hasValue ? 'partly read' : 'unread';
    // One missed poll of a device that has answered is no outage.
    const isOut = condition === 'unread' && (before === 'unread' || lastGood === undefined);
    health.outage = isOut ? QUALITY_NAMES[quality[0]] : undefined;
    if (condition === before) return;
    if (condition === 'sound') log.info(`Device "${name}" is answering again.`);
    else log.warn(`Device "${name}" ${hasValue ? 'is missing some values' : 'cannot be read'}: ${problem}.`);
  }

  if (ready) void ready.then(begin);
  else begin();
  return {
    lateness: () => clock.steady() - due,
    isFailing: () => health.problem !== undefined,
    idle: async () => running,
    health: () => ({
      ...health,
      ...instrument.faults?.(),
      recent: recent.health(clock.steady()),
      lastGoodTime: lastGood === undefined ? undefined : new Date(clock.wall(lastGood)).toISOString(),
    }),
    stop() {
      isStopped = true;
      cancel?.();
    },
  };
}
