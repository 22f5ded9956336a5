import type { Milliseconds } from '../../foundation/duration.ts';
import { type Clock, fastClock } from '../clock.ts';

export interface PacedClock extends Clock {
  stop(): void;
}

/**
 * A fast clock that waits for a slow machine: it moves at most `stride` in one turn of the event loop. At 600 times
 * real time, a stall of one second would otherwise cut ten minutes out of the readings.
 */
export function pacedClock(start: number, speed: number, stride: Milliseconds): PacedClock {
  const unpaced = fastClock(start, speed);
  const waiting = new Set<{ readonly due: number; readonly callback: () => void }>();
  let now = start;
  let lastTick = start;

  const ticker = setInterval(
    () => {
      const tick = unpaced.steady();
      now += Math.min(stride, tick - lastTick);
      lastTick = tick;
      for (const timer of [...waiting]) {
        if (timer.due <= now && waiting.delete(timer)) timer.callback();
      }
    },
    stride / speed / 2,
  );

  return {
    steady: () => now,
    wall: (time) => time,
    at(due, callback) {
      const timer = { due, callback };
      waiting.add(timer);
      return () => waiting.delete(timer);
    },
    stop: () => clearInterval(ticker),
  };
}
