import { type Frame, QUALITY_NAMES, Quality } from '../../drivers/frame.ts';
import { formatDuration, MINUTE, type Milliseconds } from '../../foundation/duration.ts';
import type { Alarms } from '../alarms/alarms.ts';
import type { PointAddress } from '../polling/point-catalog.ts';
import type { Watcher } from './watcher.ts';

/** A sensor may lose its echo for some minutes without anyone needing to drive there. */
const LEAST_BLIND_TIME: Milliseconds = 15 * MINUTE;

const hasValue = (frame: Frame): boolean => frame.quality.includes(Quality.good);

/** Raises an alarm when a device has given no good value for a while. No monitor needs to be configured. */
export function watchSilence(device: string, after: Milliseconds, alarms: Alarms, start: number): Watcher {
  const name = `silent:${device}`;
  let lastHeard = start;
  return {
    name,
    feeds: [device],
    see(frame) {
      if (hasValue(frame)) {
        lastHeard = frame.steadyTime;
        if (alarms.stands(name)) alarms.clear(name, frame.time, `${device} is giving readings again`);
      } else if (frame.steadyTime - lastHeard >= after && !alarms.stands(name)) {
        const span = formatDuration(frame.steadyTime - lastHeard);
        const reason = frame.problem ?? `its values are ${QUALITY_NAMES[frame.quality[0]]}`;
        const advice = frame.quality.includes(Quality.invalid)
          ? 'Check the sensor'
          : 'Check its power, wiring and address';
        const message = `${device} has given no reading for ${span}: ${reason}. ${advice}`;
        const blame = frame.points.slice(0, 20).map((point) => `${device}.${point.name}`);
        alarms.raise(name, frame.time, { priority: 'high', message, evidence: { blame, readings: {} } });
      }
    },
  };
}

/** Raises an alarm when a watched point stays missing while its device gives others: its monitors are blind. */
export function watchBlindness(point: PointAddress, after: Milliseconds, alarms: Alarms, start: number): Watcher {
  const name = `blind:${point.name}`;
  let lastHeard = start;
  return {
    name,
    feeds: [point.feed],
    see(frame) {
      const quality = frame.quality[point.index];
      if (quality === Quality.good) {
        lastHeard = frame.steadyTime;
        if (alarms.stands(name)) alarms.clear(name, frame.time, `${point.name} is giving readings again`);
      } else if (!frame.feed && !hasValue(frame)) {
        // A device that gives nothing has an alarm of its own, and one stray poll after it must not raise this one.
        if (alarms.stands(`silent:${point.device}`)) lastHeard = frame.steadyTime;
      } else if (frame.steadyTime - lastHeard >= Math.max(after, LEAST_BLIND_TIME) && !alarms.stands(name)) {
        const span = formatDuration(frame.steadyTime - lastHeard);
        const message = `${point.name} has been ${QUALITY_NAMES[quality]} for ${span}, so no monitor can judge it. Check the sensor`;
        alarms.raise(name, frame.time, {
          priority: 'medium',
          message,
          evidence: { blame: [point.name], readings: {} },
        });
      }
    },
  };
}
