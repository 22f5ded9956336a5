import { type Frame, QUALITY_NAMES, Quality } from '../../drivers/frame.ts';
import { formatDuration, MINUTE, type Milliseconds } from '../../foundation/duration.ts';
import type { Alarms } from '../alarms/alarms.ts';
import type { PointAddress } from '../polling/point-catalog.ts';
import type { Watcher } from './watcher.ts';

/** A sensor may lose its echo for some minutes without anyone needing to drive there. */
const LEAST_BLIND_TIME: Milliseconds = 15 * MINUTE;

/** A stalled heartbeat is itself read well, but is the only value that is. */
const hasValue = ({ quality }: Frame): boolean => quality.includes(Quality.good) && !quality.includes(Quality.stale);

function adviceFor({ quality }: Frame): string {
  if (quality.includes(Quality.stale)) return 'Check that its program is running';
  return quality.includes(Quality.invalid) ? 'Check the sensor' : 'Check its power, wiring and address';
}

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
      } else if (!frame.problem && frame.quality.includes(Quality.stale)) {
        // A slow heartbeat may still come.
        lastHeard = frame.steadyTime;
      } else if (frame.steadyTime - lastHeard >= after && !alarms.stands(name)) {
        const span = formatDuration(frame.steadyTime - lastHeard);
        const reason = frame.problem ?? `its values are ${QUALITY_NAMES[frame.quality[0]]}`;
        const advice = adviceFor(frame);
        const message = `${device} has given no reading for ${span}: ${reason}. ${advice}`;
        const blame = frame.points.slice(0, 20).map((point) => `${device}.${point.name}`);
        alarms.raise(name, frame.time, {
          priority: 'high',
          message,
          evidence: { blame, readings: {} },
          asset: device,
        });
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
      } else if (point.origins?.some((device) => alarms.stands(`silent:${device}`))) {
        lastHeard = frame.steadyTime;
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
          asset: point.device,
        });
      }
    },
  };
}
