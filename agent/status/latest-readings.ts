import { type Frame, type PointInfo, QUALITY_NAMES, Quality } from '../../drivers/frame.ts';
import type { PointStatus } from './status.ts';

export class LatestReadings {
  /** How many it has seen. */
  frames = 0;
  readonly #frames = new Map<readonly PointInfo[], Frame>();

  see(frame: Frame): void {
    this.frames++;
    this.#frames.set(frame.points, frame);
  }

  list(): PointStatus[] {
    return [...this.#frames.values()].flatMap(({ device, points, values, quality, time }) => {
      const isoTime = new Date(time).toISOString();
      return points.map(({ name, unit, states }, index) => ({
        point: `${device}.${name}`,
        value: quality[index] === Quality.good ? values[index] : null,
        unit,
        state: states?.[values[index]],
        quality: QUALITY_NAMES[quality[index]],
        time: isoTime,
      }));
    });
  }
}
