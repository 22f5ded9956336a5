import { Quality } from '../../../drivers/frame.ts';
import type { PointAddress } from '../../polling/point-catalog.ts';
import type { PointStatus } from '../../status/status.ts';
import type { Outbox } from './outbox.ts';
import { type Metric, Payload } from './payload.ts';
import { qualityProperty, Told } from './point-metric.ts';

/** The latest readings by `device.name`. A point that is not in it is stale. */
export type Present = ReadonlyMap<string, PointStatus>;

export interface DevicePoint {
  /** Without the device's name. */
  readonly name: string;
  readonly unit?: string;
  readonly live: Told;
  past: Told;
}

/** One device as the host knows it: born or dead, and with which values. */
export class Device {
  readonly name: string;
  readonly points = new Map<string, DevicePoint>();
  alive = false;
  /** It is silent, but was born again to carry its backlog, since hosts drop the data of a dead device. */
  heldOpen = false;
  readonly #outbox: Outbox;
  readonly #maxBytes: number;
  #unsent: Payload | undefined;
  #unsentTime = 0;

  constructor(name: string, addresses: readonly PointAddress[], outbox: Outbox, maxBytes: number) {
    this.name = name;
    this.#outbox = outbox;
    this.#maxBytes = maxBytes;
    for (const { name: fullName, unit } of addresses) {
      const point = { name: fullName.slice(name.length + 1), unit, live: new Told(), past: new Told() };
      this.points.set(point.name, point);
    }
  }

  birth(present: Present): void {
    const metrics = this.#read(present).map(({ point: { name, unit, live }, value, quality, time }) => ({
      ...live.tell(name, value, quality, time),
      properties: { ...qualityProperty(quality), readOnly: true, ...(unit && { engUnit: unit }) },
    }));
    this.#outbox.send('DBIRTH', new Payload(metrics), this.name);
    this.alive = true;
  }

  die(): void {
    this.flush();
    this.#outbox.send('DDEATH', undefined, this.name);
    this.alive = false;
  }

  /** Brings the host up to date, whatever happened between. */
  show(present: Present): void {
    if (!this.alive) return;
    for (const { point, value, quality, time } of this.#read(present)) {
      if (point.live.isNews(value, quality, time)) this.add(point.live.tell(point.name, value, quality, time));
    }
    this.flush();
  }

  /** Returns the bytes added. */
  add(metric: Metric): number {
    // The live values of one message must be in time order, even if the clock was set back.
    if (metric.time < this.#unsentTime) this.flush();
    this.#unsent ??= new Payload();
    this.#unsentTime = metric.time;
    const before = this.#unsent.bytes;
    this.#unsent.add(metric);
    const after = this.#unsent.bytes;
    if (after >= this.#maxBytes) this.flush();
    return after - before;
  }

  flush(): void {
    if (this.#unsent) this.#outbox.send('DDATA', this.#unsent, this.name);
    this.#unsent = undefined;
  }

  #read(present: Present): { point: DevicePoint; value: number; quality: number; time: number }[] {
    const now = this.#outbox.now();
    const readings = [...this.points.values()].map((point) => {
      const status = present.get(`${this.name}.${point.name}`);
      if (!status) return { point, value: Number.NaN, quality: Quality.stale, time: now };
      return {
        point,
        value: status.value ?? Number.NaN,
        quality: Quality[status.quality],
        time: Date.parse(status.time),
      };
    });
    return readings.sort((a, b) => a.time - b.time);
  }
}
