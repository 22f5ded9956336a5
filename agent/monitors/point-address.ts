import type { PointInfo } from '../../drivers/frame.ts';
import type { InputLabel } from '../../models/pipeline/contract.ts';

/** Anything that gives frames. */
export interface DeviceInfo {
  readonly name: string;
  readonly points: readonly PointInfo[];
}

/** Where a point's value stands: in which device's frames, and at which index. */
export interface PointAddress extends InputLabel {
  readonly device: string;
  readonly index: number;
}

/** The config has already checked that the point exists. */
export function addressOf(point: string, devices: readonly DeviceInfo[]): PointAddress {
  const device = devices.find(({ name }) => point.startsWith(`${name}.`)) as DeviceInfo;
  const index = device.points.findIndex(({ name }) => point === `${device.name}.${name}`);
  return { name: point, unit: device.points[index].unit, device: device.name, index };
}
