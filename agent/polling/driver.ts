import type { z } from 'zod';
import type { Instrument, PointInfo } from '../../drivers/frame.ts';
import type { Trace } from '../../drivers/ports/traced.ts';
import type { Milliseconds } from '../../foundation/duration.ts';
import type { Path } from '../config/source.ts';

/** Records a mistake under a key. The message follows the name of its subject: `point "pump1.amps" ...`. */
export type Reject = (key: string | Path, message: string) => void;

export interface BusKeys {
  readonly type: string;
  /** Of a serial port. Made absolute before a driver sees it. */
  readonly path?: string;
}

export interface DeviceKeys {
  readonly timeout: Milliseconds;
}

export type DeviceOf<Keys, Point> = Keys & {
  readonly name: string;
  readonly every: Milliseconds;
  readonly points: readonly Point[];
};

export interface BusOptions {
  /** Sees every byte, for `read --trace`. */
  readonly trace?: Trace;
}

/** What polling will ask of a bus. */
export interface BusPlan {
  /** By device: one line for each request of a poll, for people. */
  readonly requests: ReadonlyMap<string, readonly string[]>;
  /** By device: how long one poll holds the wire. Absent where the wire is no limit, as on Modbus TCP. */
  readonly wireTimes?: ReadonlyMap<string, Milliseconds>;
}

export interface OpenBus<Device> {
  attach(device: Device): Instrument;
  /** Settles every running poll. */
  close(): Promise<void>;
}

/** How one family of buses is configured and opened. Its device and point keys join those that all families share. */
export interface Driver<
  Bus extends BusKeys = BusKeys,
  Keys extends DeviceKeys = DeviceKeys,
  PointKeys extends object = object,
  Point extends PointInfo = PointInfo,
> {
  /** By the value of `type`. */
  readonly busSchemas: Readonly<Record<string, z.ZodType<Bus>>>;
  readonly deviceSchema: z.ZodType<Keys> & { readonly shape: z.ZodRawShape };
  readonly pointSchema: z.ZodType<PointKeys> & { readonly shape: z.ZodRawShape };
  /** The result is not used if anything was rejected. */
  buildPoint(keys: PointKeys & PointInfo, reject: Reject): Point;
  /** Gets the points that were sound. */
  checkDevice(device: DeviceOf<Keys, Point>, bus: Bus, reject: Reject): void;
  /** Why two sound devices cannot share a bus, if they cannot. The message follows the first one's name. */
  conflict?(device: DeviceOf<Keys, Point>, neighbour: DeviceOf<Keys, Point>): string | undefined;
  /** Opens nothing. */
  plan(bus: Bus, devices: readonly DeviceOf<Keys, Point>[]): BusPlan;
  /** Returns at once. The port opens when a device first needs it, and again whenever it is lost. */
  open(bus: Bus, options?: BusOptions): OpenBus<DeviceOf<Keys, Point>>;
}
