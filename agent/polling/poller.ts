import { type Frame, type Instrument, Quality, type Reading } from '../../drivers/frame.ts';
import type { Milliseconds } from '../../foundation/duration.ts';
import type { Log } from '../../foundation/log.ts';
import type { Cancel, Clock } from '../clock.ts';

export interface DeviceHealth {
  readonly name: string;
  readonly polls: number;
  /** Polls in which a request failed. A sentinel is an answer, not a failure. */
  readonly failed: number;
  /** Slots that passed without a poll, because the one before was still running or the process stalled. */
  readonly skipped: number;
  /** Wall-clock milliseconds of the last frame with a good value. */
  readonly lastGoodTime?: number;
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
  /** No frame follows, not even that of a running poll. */
  stop(): void;
}

type Condition = 'sound' | 'partly read' | 'unread';

/** Polls at once, then on each multiple of `every` that finds the previous poll finished. */
export function startPoller(
  { name, every }: { readonly name: string; readonly every: Milliseconds },
  instrument: Instrument,
  { clock, log, onFrame }: PollingParts,
): Poller {
  const health: { -readonly [Key in keyof DeviceHealth]: DeviceHealth[Key] } = {
    name,
    polls: 0,
    failed: 0,
    skipped: 0,
  };
  let condition: Condition = 'sound';
  let cancel: Cancel | undefined;
  let isStopped = false;

  async function poll(slot: number): Promise<void> {
    const started = performance.now();
    const reading = await instrument.poll();
    if (isStopped) return;
    const steadyTime = clock.steady();
    const time = clock.wall(steadyTime);
    const nextSlot = Math.floor(steadyTime / every) + 1;
    cancel = clock.at(nextSlot * every, () => void poll(nextSlot));

    health.skipped += nextSlot - slot - 1;
    health.latency = Math.round((performance.now() - started) * 10) / 10;
    account(reading, time);
    const { values, quality, problem } = reading;
    onFrame({ device: name, points: instrument.points, time, steadyTime, values, quality, problem });
  }

  function account({ quality, problem }: Reading, time: number): void {
    const hasValue = quality.includes(Quality.good);
    health.polls++;
    health.problem = problem;
    if (problem !== undefined) health.failed++;
    if (hasValue) health.lastGoodTime = time;

    const before = condition;
    if (problem === undefined) condition = 'sound';
    else condition = hasValue ? 'partly read' : 'unread';
    if (condition === before) return;
    if (condition === 'sound') log.info(`Device "${name}" is answering again.`);
    else log.warn(`Device "${name}" ${hasValue ? 'is missing some values' : 'cannot be read'}: ${problem}.`);
  }

  void poll(Math.floor(clock.steady() / every));
  return {
    health: () => ({ ...health }),
    stop() {
      isStopped = true;
      cancel?.();
    },
  };
}
