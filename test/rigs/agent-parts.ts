import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Quality } from '../../drivers/frame.ts';
import { scratchFolder } from './picket.ts';

export const quietLog = { debug() {}, info() {}, warn() {}, error() {} };

/** Writes picket.yaml, and any other files, into a new folder. Returns the config's path. */
export function configFile(text, files = {}) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries({ 'picket.yaml': text, ...files }))
    writeFileSync(join(folder, name), content);
  return join(folder, 'picket.yaml');
}

/** A quality's name stands for a missing value. */
export function frameOf(device, points, time, values) {
  return {
    device,
    points,
    time,
    steadyTime: time,
    values: Float64Array.from(values, (value) => (typeof value === 'string' ? Number.NaN : value)),
    quality: Uint8Array.from(values, (value) => (typeof value === 'string' ? Quality[value] : Quality.good)),
  };
}

/** A clock that moves only when told to. */
export function manualClock(start = 0) {
  let now = start;
  const timers = new Set();
  return {
    steady: () => now,
    wall: (time) => time,
    at(due, callback) {
      const timer = { due, callback };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    moveTo(time) {
      for (;;) {
        const [next] = [...timers].filter(({ due }) => due <= time).sort((a, b) => a.due - b.due);
        if (!next) break;
        timers.delete(next);
        now = Math.max(now, next.due);
        next.callback();
      }
      now = time;
    },
  };
}
