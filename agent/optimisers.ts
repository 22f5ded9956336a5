// V8's two optimising compilers cost about 15 MiB, most of it for start-up code that never runs again.
import { statSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { type Milliseconds, SECOND } from '../foundation/duration.ts';

const START_UP: Milliseconds = 2 * SECOND;
/** About 800 points. Maglev and a roomy heap about halve the time to read a file that is larger. */
const LARGE_CONFIG_BYTES = 64 * 1024;
const LOOK_EVERY: Milliseconds = 10 * SECOND;
/** Of one core. Below it, what TurboFan would save is not worth its memory. */
const BUSY_SHARE = 0.03;
/** Saves a busy agent a fifth of its time. With no bound on growth, a large start's garbage would linger for seconds. */
const ROOMY_HEAP = '--no-optimize-for-size --heap-growing-percent=60';
const TIGHT_HEAP = '--optimize-for-size --heap-growing-percent=0';

function cpuTime(): Milliseconds {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function isLarge(file: string): boolean {
  try {
    return statSync(file).size > LARGE_CONFIG_BYTES;
  } catch {
    // Reading it will say why.
    return false;
  }
}

/** Calls `onBusy` once, after the first stretch in which the process is busy. */
export function whenBusy(onBusy: () => void, used: () => Milliseconds = cpuTime): void {
  let before = used();
  const timer = setInterval(() => {
    const now = used();
    const isBusy = now - before > BUSY_SHARE * LOOK_EVERY;
    before = now;
    if (!isBusy) return;
    clearInterval(timer);
    onBusy();
  }, LOOK_EVERY).unref();
}

/** Holds back Maglev until the start is over, and TurboFan and a roomier heap until the agent has the work for them. */
export function optimiseAsNeeded(configFile: string): void {
  // Without the checks, what Maglev compiles meanwhile would never move on to TurboFan.
  setFlagsFromString('--no-turbofan --force-emit-interrupt-budget-checks');
  // The young generation is 1 MiB: waking other threads to collect it costs more than they save.
  setFlagsFromString('--no-parallel-scavenge');
  setFlagsFromString(isLarge(configFile) ? ROOMY_HEAP : '--no-maglev');
  setTimeout(() => {
    setFlagsFromString(`--maglev ${TIGHT_HEAP}`);
    whenBusy(() => setFlagsFromString(`--turbofan ${ROOMY_HEAP}`));
  }, START_UP).unref();
}

/** The executable collects garbage eagerly, to keep the agent small. Work on a data file is a fifth quicker without. */
export function optimiseForSpeed(): void {
  setFlagsFromString('--no-optimize-for-size');
}
