import type { PointInfo, Reading } from '../../../drivers/frame.ts';

/** A device's points at some time. Never changed, so editing the config leaves old frames their meaning. */
export interface Layout {
  readonly id: number;
  readonly device: string;
  readonly points: readonly PointInfo[];
}

export interface StoredFrame extends Reading {
  /** Rises with each frame of any device. It skips where old frames were dropped. */
  readonly seq: number;
  readonly time: number;
  /** The gateway's clock was not known to be right, and the time has not been corrected since. */
  readonly unsynchronised: boolean;
  readonly layout: Layout;
}

/** Roughly, in bytes. */
export const sizeInMemory = ({ values }: Reading): number => 400 + 9 * values.length;

/** Both ends are included. */
export interface TimeRange {
  readonly from: number;
  readonly to: number;
}
