import { Quality } from '../../../drivers/frame.ts';
import type { Milliseconds } from '../../../foundation/duration.ts';
import type { Layout, StoredFrame } from '../../store/readings/stored-frame.ts';
import type { UplinkParts } from '../uplink.ts';
import { Device, type DevicePoint, type Present } from './device.ts';
import type { Outbox } from './outbox.ts';
import { Told } from './point-metric.ts';

/** `overlap` frames were committed just after the host was shown the present, so they may be older than that. */
export type Tense = 'live' | 'overlap' | 'past';

export interface DeviceSettings {
  /** 0 sends every change. */
  readonly interval: Milliseconds;
  readonly maxBytes: number;
}

type Site = Pick<UplinkParts, 'points' | 'latest' | 'log'>;

/** Turns frames into the births, data and deaths of the node's devices. */
export class Devices {
  /** Readings are held back, so the host must not go on showing the last ones as current. */
  held = false;
  readonly #devices = new Map<string, Device>();
  /** By layout: the metric of each value in its frames, if there still is one. */
  readonly #columns = new Map<number, readonly (DevicePoint | undefined)[]>();
  readonly #site: Site;
  readonly #interval: Milliseconds;

  constructor(site: Site, outbox: Outbox, { interval, maxBytes }: DeviceSettings) {
    this.#site = site;
    this.#interval = interval;
    for (const [name, points] of Map.groupBy(site.points, ({ device }) => device))
      this.#devices.set(name, new Device(name, points, outbox, maxBytes));
  }

  birth(): void {
    const present = this.#present();
    for (const device of this.#devices.values()) device.birth(present);
  }

  showPresent(): void {
    const present = this.#present();
    for (const device of this.#devices.values()) device.show(present);
  }

  /** A device is dead while its silence alarm stands. */
  followSilence(isSilent: (device: string) => boolean, draining: boolean): void {
    let present: Present | undefined;
    for (const device of this.#devices.values()) {
      const silent = isSilent(device.name);
      device.heldOpen &&= draining && silent;
      if (silent && device.alive && !device.heldOpen) device.die();
      if (silent || device.alive) continue;
      present ??= this.#present();
      device.birth(present);
    }
  }

  /** The next historical value of each point is sent even if it equals the last. */
  forgetPast(): void {
    for (const { points } of this.#devices.values()) for (const point of points.values()) point.past = new Told();
  }

  /** Reports by exception. Returns the bytes that the frame adds. Follow a series of calls with `flush()`. */
  report(frame: StoredFrame, tense: Tense): number {
    const { values, quality, time, layout } = frame;
    const device = this.#devices.get(layout.device);
    const columns = this.#columnsOf(layout, device);
    if (!device) return 0;
    if (!device.alive) {
      if (!quality.includes(Quality.good) || quality.includes(Quality.stale)) return 0;
      device.birth(this.#present());
      device.heldOpen = true;
    }
    let bytes = 0;
    for (let index = 0; index < columns.length; index++) {
      const point = columns[index];
      if (!point) continue;
      const overtaken = tense === 'overlap' && time < point.live.time;
      const historical = overtaken || tense === 'past';
      const series = historical ? point.past : point.live;
      const told = overtaken ? new Told() : series;
      if (!told.isNews(values[index], quality[index], time, this.#interval)) continue;
      const metric = told.tell(point.name, values[index], quality[index], time, historical);
      const doubtful = frame.unsynchronised && {
        ...metric,
        properties: { ...metric.properties, unsynchronised: true },
      };
      bytes += device.add(doubtful || metric);
    }
    return bytes;
  }

  flush(): void {
    for (const device of this.#devices.values()) device.flush();
  }

  #present(): Present {
    return new Map(this.held ? [] : this.#site.latest().map((status) => [status.point, status]));
  }

  #columnsOf(layout: Layout, device: Device | undefined): readonly (DevicePoint | undefined)[] {
    const known = this.#columns.get(layout.id);
    if (known) return known;
    // An old value under a metric with a new unit would be a wrong value.
    const columns = layout.points.map(({ name, unit }) => {
      const point = device?.points.get(name);
      return (point?.unit ?? '') === (unit ?? '') ? point : undefined;
    });
    const gone = layout.points.filter((_, index) => !columns[index]).map(({ name }) => name);
    if (gone.length > 0) {
      this.#site.log.warn(
        `Stored readings of ${layout.device} (${gone.join(', ')}) are not sent, because those points have since ` +
          'been removed or given another unit. "picket export" still gives them.',
      );
    }
    this.#columns.set(layout.id, columns);
    return columns;
  }
}
