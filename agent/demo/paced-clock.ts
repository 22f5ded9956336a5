import { type Milliseconds, SECOND } from '../../foundation/duration.ts';
import type { Clock } from '../clock.ts';

export interface PacedClock extends Clock {
  /** How many times faster than real time it runs, on a machine that keeps up. */
  speed(): number;
  setSpeed(speed: number): void;
  stop(): void;
}

/** A small part of any device's timeout, so that a reply has several turns of the event loop to come in. */
const STRIDE: Milliseconds = 5 * SECOND;
/** In real time. A timer ticks no faster, so the highest speeds take a longer stride. */
const SHORTEST_TICK: Milliseconds = 1.25;

/**
 * A fast clock that waits for a slow machine: it moves at most one stride in one turn of the event loop. At 600 times
 * real time, a stall of one second would otherwise cut ten minutes out of the readings.
 */
export function pacedClock(start: number, firstSpeed: number): PacedClock {
  const waiting = new Set<{ readonly due: number; readonly callback: () => void }>();
  let now = start;
  let speed = firstSpeed;
  let ticker: NodeJS.Timeout | undefined;
  let isStopped = false;

  function setSpeed(next: number): void {
    if (isStopped) return;
    speed = next;
    const stride = Math.max(STRIDE, speed * SHORTEST_TICK);
    let lastTick = performance.now();
    const tick = (): void => {
      const time = performance.now();
      now += Math.min(stride, Math.round((time - lastTick) * speed));
      lastTick = time;
      for (const timer of [...waiting]) {
        if (timer.due <= now && waiting.delete(timer)) timer.callback();
      }
    };
    clearInterval(ticker);
    ticker = setInterval(tick, stride / speed / 2);
  }

  setSpeed(speed);
  return {
    steady: () => now,
    wall: (time) => time,
    at(due, callback) {
      const timer = { due, callback };
      waiting.add(timer);
      return () => waiting.delete(timer);
    },
    speed: () => speed,
    setSpeed,
    stop() {
      isStopped = true;
      clearInterval(ticker);
    },
  };
}
