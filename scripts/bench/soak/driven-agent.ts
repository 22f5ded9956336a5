import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { startAgent } from '../../../agent/agent.ts';
import type { Clock } from '../../../agent/clock.ts';
import { loadConfig } from '../../../agent/config/config.ts';
import type { Host } from '../../../agent/timekeeping/host.ts';
import type { Milliseconds } from '../../../foundation/duration.ts';
import { POLL_EVERY, TrueTime } from './true-time.ts';

/** The store commits by real time, and holds only so many frames between two commits. */
const MOST_POLLS_A_SECOND = 2400;

export interface Machine {
  readonly folder: string;
  /** The true time of its boot. */
  readonly booted: number;
  /** How far its wall clock is ahead of the true time. */
  readonly skew: Milliseconds;
}

export interface Usage {
  readonly rss: number;
  /** The heap and buffers, less `code`. */
  readonly data: number;
  /** What V8 has compiled. It grows as rare paths become warm, up to the size of the program. */
  readonly code: number;
  readonly descriptors: number;
  readonly cpu: Milliseconds;
}

export type Order = { runUntil: number } | { skew: Milliseconds } | 'reload' | 'measure' | 'status' | 'stop';

/** Machine code is in V8's code spaces. Bytecode and the tables for undoing an optimisation are in its trusted ones. */
function codeBytes(): number {
  const spaces = getHeapSpaceStatistics().filter(({ space_name }) => /^(code|trusted)_/.test(space_name));
  return spaces.reduce((sum, { space_used_size }) => sum + space_used_size, 0);
}

/** Runs the agent on a clock that leaps to the next poll as soon as every device has given its frame. */
export async function runDriven({ folder, booted, skew: firstSkew }: Machine): Promise<void> {
  const trueTime = new TrueTime(folder);
  const timers = new Set<{ readonly due: number; readonly callback: () => void }>();
  let steady = trueTime.get() + firstSkew;
  let skew = firstSkew;
  const clock: Clock = {
    isSystem: true,
    steady: () => steady,
    wall: (time) => time + skew - firstSkew,
    at(due, callback) {
      const timer = { due, callback };
      timers.add(timer);
      return () => timers.delete(timer);
    },
  };
  const host: Host = {
    bootId: String(booted),
    uptime: () => steady - firstSkew - booted,
    verdict: () => (skew === 0 ? 'synchronised' : 'unsynchronised'),
  };

  const load = (): ReturnType<typeof loadConfig> => loadConfig(join(folder, 'picket.yaml'));
  const devices = load().polling.devices.map(({ name }) => name);
  let awaited = new Set(devices);
  let polled = Promise.withResolvers<void>();
  const agent = await startAgent(load(), {
    clock,
    host,
    log: { debug() {}, info() {}, warn: console.log, error: console.error },
    onFrame({ device }) {
      if (awaited.delete(device) && awaited.size === 0) polled.resolve();
    },
  });
  await polled.promise;

  function advanceTo(time: number): void {
    for (;;) {
      const [next] = [...timers].filter(({ due }) => due <= time).sort((a, b) => a.due - b.due);
      steady = Math.max(steady, next?.due ?? time);
      if (!next) return;
      timers.delete(next);
      next.callback();
    }
  }

  let notBefore = 0;
  async function runUntil(end: number): Promise<void> {
    while (steady - firstSkew < end) {
      awaited = new Set(devices);
      polled = Promise.withResolvers();
      trueTime.set(steady + POLL_EVERY - firstSkew);
      advanceTo(steady + POLL_EVERY);
      await polled.promise;
      notBefore = Math.max(notBefore, performance.now() - 50) + 1000 / MOST_POLLS_A_SECOND;
      if (notBefore > performance.now() + 10) await sleep(10);
    }
  }

  setFlagsFromString('--expose-gc');
  const collectGarbage: () => void = runInNewContext('gc');
  async function measure(): Promise<Usage> {
    collectGarbage();
    // Buffers are freed after the collection, on another thread.
    await sleep(50);
    collectGarbage();
    const { rss, heapUsed, external } = process.memoryUsage();
    const code = codeBytes();
    const { user, system } = process.cpuUsage();
    const descriptors = readdirSync('/proc/self/fd').length;
    return { rss, data: heapUsed + external - code, code, descriptors, cpu: (user + system) / 1000 };
  }

  function obey(order: Order): unknown {
    if (order === 'reload') return agent.reload(load());
    if (order === 'measure') return measure();
    if (order === 'status') return agent.status();
    if (order === 'stop') return agent.stop();
    if ('runUntil' in order) return runUntil(order.runUntil);
    skew = order.skew;
    return undefined;
  }

  process.on('message', async (order: Order) => process.send?.({ answer: await obey(order) }));
  process.on('disconnect', agent.stop);
  process.send?.({});
}
