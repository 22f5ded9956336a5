import { formatDuration, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import type { BusPlan } from '../polling/driver.ts';
import type { BusConfig, DeviceConfig, PollingConfig } from '../polling/section.ts';

export interface BusLoad {
  readonly bus: BusConfig;
  readonly devices: readonly DeviceConfig[];
  readonly plan: BusPlan;
  /** The share of the wire's time that the schedule takes; above 1 it cannot be kept. Absent where the wire is no limit. */
  readonly load?: number;
}

export interface Overload {
  /** The device that weighs most. */
  readonly device: string;
  readonly message: string;
}

/** Advice aims at this load, since devices take time to answer and some reads are repeated. */
export const COMFORTABLE_LOAD = 0.8;
const FASTER_BAUDS = [2400, 4800, 9600, 19_200, 38_400, 57_600, 115_200];

export function busLoads({ buses, devices }: PollingConfig): BusLoad[] {
  return buses.map((bus) =>
    loadOf(
      bus,
      devices.filter((device) => device.bus === bus.name),
    ),
  );
}

function loadOf(bus: BusConfig, devices: readonly DeviceConfig[]): BusLoad {
  const plan = bus.driver.plan(bus, devices);
  return { bus, devices, plan, load: plan.wireTimes && devices.reduce((sum, one) => sum + shareOf(one, plan), 0) };
}

const wireTimeOf = ({ name }: DeviceConfig, plan: BusPlan): Milliseconds => plan.wireTimes?.get(name) ?? 0;
const shareOf = (device: DeviceConfig, plan: BusPlan): number => wireTimeOf(device, plan) / device.every;

/** Rounded up, so that an overload never reads as 100%. */
export const formatLoad = (load: number): string => `${Math.ceil(100 * load)}%`;

export function overloadOf({ bus, devices, plan, load = 0 }: BusLoad): Overload | undefined {
  if (load <= 1) return undefined;
  const heaviest = devices.reduce((a, b) => (shareOf(b, plan) > shareOf(a, plan) ? b : a));
  const wireTime = wireTimeOf(heaviest, plan);
  const room = COMFORTABLE_LOAD - (load - shareOf(heaviest, plan));
  const round = devices.reduce((sum, device) => sum + wireTimeOf(device, plan), 0);
  // With little room left, one device would have to slow out of all proportion.
  const slower =
    room >= COMFORTABLE_LOAD / devices.length / 2
      ? `Give it "every: ${typedInterval(wireTime / room)}"`
      : `Give each device on the bus "every: ${typedInterval(round / COMFORTABLE_LOAD)}" or longer`;
  const baud = fittingBaud(bus, devices);
  const faster = baud ? `, or set the bus and its devices to "baud: ${baud}"` : '';
  const message =
    `bus "${bus.name}" cannot carry its schedule, which needs ${formatLoad(load)} of the wire's time. ` +
    `Device "${heaviest.name}" weighs most, with ${formatDuration(wireTime)} every ${formatDuration(heaviest.every)}. ` +
    `${slower}${faster}.`;
  return { device: heaviest.name, message };
}

function fittingBaud(bus: BusConfig, devices: readonly DeviceConfig[]): number | undefined {
  if (!('baud' in bus)) return undefined;
  const loadAt = (baud: number): number => loadOf({ ...bus, baud } as BusConfig, devices).load ?? 0;
  return FASTER_BAUDS.find((baud) => loadAt(baud) <= COMFORTABLE_LOAD);
}

/** Rounded up to a figure that a person would type. */
function typedInterval(least: Milliseconds): string {
  const step = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  const interval = Math.ceil(least / step) * step;
  return interval >= SECOND ? `${interval / SECOND}s` : `${interval}ms`;
}

/** One sentence or more for each bus that cannot carry its schedule. */
export function overloads(polling: PollingConfig): string[] {
  return busLoads(polling)
    .flatMap((load) => overloadOf(load) ?? [])
    .map(({ message }) => `Polls will be skipped: ${message}`);
}
