/** Why a value is present or missing. The store keeps these codes, so a code never changes its meaning. */
export const Quality = {
  good: 0,
  /** The device did not answer in time. */
  timeout: 1,
  /** The socket or serial port is not open. */
  'no-link': 2,
  /** Something came back, but it was damaged or might belong to another request. */
  'bad-reply': 3,
  /** The device answered that it will not give this value. */
  refused: 4,
  /** The device gave a sentinel, a NaN or an infinity, or flagged the value. */
  invalid: 5,
  /** An integer that a double cannot hold exactly. */
  imprecise: 6,
  /** The device answers, but its heartbeat has stalled; or a value that this one is computed from is too old. */
  stale: 7,
  /** Only in an export with `--repair`, where it has a value all the same. Never stored. */
  estimated: 8,
} as const;

export type QualityName = keyof typeof Quality;

/** Indexed by code. */
export const QUALITY_NAMES = Object.keys(Quality) as readonly QualityName[];

export interface PointInfo {
  /** Without the device's name. */
  readonly name: string;
  readonly unit?: string;
  /** How the value was made from the device's raw number. The store uses them to keep it short. */
  readonly scale?: number;
  readonly offset?: number;
  /** What its values are called, by value: `{ 0: 'stopped', 2: 'tripped' }`. */
  readonly states?: Readonly<Record<string, string>>;
  /** As a counter, how much it loses when it rolls over, in its scaled unit: 6553.6 for a uint16 scaled by 0.1. */
  readonly wrapsAt?: number;
}

/** What one poll gives, in the order of the device's points. A value is NaN exactly when its quality is not good. */
export interface Reading {
  readonly values: Float64Array;
  readonly quality: Uint8Array;
  /** Why values are missing, as a clause for an operator: `no reply from unit 3 within 500 ms`. */
  readonly problem?: string;
}

/** One poll of one device. */
export interface Frame extends Reading {
  readonly device: string;
  /** Where a virtual device gives some points apart from others, this tells its series of frames apart. */
  readonly feed?: string;
  /** The same array in every frame of a device, for as long as its points stay the same. */
  readonly points: readonly PointInfo[];
  /** Wall-clock milliseconds at which the poll ended, so frames arrive in time order unless that clock is set back. */
  readonly time: number;
  /** The same instant on a clock that never steps. Rises with each frame of a device. Delays and intervals use this one. */
  readonly steadyTime: number;
  /** The wall clock is not known to be right. */
  readonly unsynchronised?: boolean;
}

/** Counts of requests and replies since the start, those that a retry made good included. */
export interface LinkFaults {
  readonly timeouts: number;
  /** Replies lost to a bad checksum or to noise. */
  readonly damaged: number;
  /** Requests that the device refused. */
  readonly exceptions: number;
  /** Sound replies that were dropped as late or duplicated. */
  readonly late: number;
}

export interface Instrument {
  readonly points: readonly PointInfo[];
  /** Always resolves, in bounded time: a failure is a quality. */
  poll(): Promise<Reading>;
  faults?(): LinkFaults;
  /** Leaves a bus that stays open. Call it once its last poll has ended. */
  release?(): void;
}
