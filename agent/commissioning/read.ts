import { setTimeout as sleep } from 'node:timers/promises';
import { type Frame, QUALITY_NAMES, Quality, type Reading } from '../../drivers/frame.ts';
import type { Milliseconds } from '../../foundation/duration.ts';
import { InputError, OperationError } from '../../foundation/errors.ts';
import { formatQuantity } from '../../foundation/quantity.ts';
import { suggest } from '../../foundation/suggestion.ts';
import { alignColumns, printLines } from '../cli/output.ts';
import { loadConfig } from '../config/config.ts';
import { deriveOnce } from '../derived/derived.ts';
import { instrumentOf } from '../polling/device-instrument.ts';
import type { BusConfig, DeviceConfig, PollingConfig } from '../polling/section.ts';
import { releasedFor } from '../updates/overview.ts';
import { heldPortAdvice } from './port-advice.ts';
import { printingTrace } from './trace.ts';

export interface ReadOptions {
  readonly config: string;
  readonly json?: boolean;
  readonly trace?: boolean;
}

interface Polled extends Frame {
  /** Absent for derived points. */
  readonly latency?: Milliseconds;
}

/** All that a float32 holds, without the digits that widening it to a double adds. */
const DIGITS = 7;
/** For a value whose poll has no problem to tell. */
const REASONS: Readonly<Record<number, string>> = {
  [Quality.invalid]: 'the device marks it as no value, or it is not a number',
  [Quality.imprecise]: 'too large to hold exactly; check the type and order',
  [Quality.stale]: 'it is not being updated',
};

export function deviceNamed({ devices }: PollingConfig, name: string): DeviceConfig {
  const device = devices.find((candidate) => candidate.name === name);
  if (device) return device;
  throw new InputError(
    `There is no device "${name}". ${suggest(
      name,
      devices.map((other) => other.name),
    )}`,
  );
}

const HEARTBEAT_POLL: Milliseconds = 300;

export async function readDevices(name: string | undefined, options: ReadOptions): Promise<void> {
  const { polling, derived } = loadConfig(options.config, releasedFor(options.config));
  const devices = name === undefined ? polling.devices : [deviceNamed(polling, name)];
  const byBus = polling.buses.map((bus) =>
    pollBus(
      bus,
      devices.filter((device) => device.bus === bus.name),
      options,
    ),
  );
  const polled = (await Promise.all(byBus)).flat();

  const frames: Polled[] = [...polled, ...deriveOnce(derived, polled)];
  await printLines(options.json ? frames.map(jsonOf) : frames.flatMap(describe).slice(1));
  const empty = polled.filter(({ quality }) => !quality.includes(Quality.good));
  if (empty.length === 0) return;
  const advice = new Set(empty.flatMap(({ problem }) => heldPortAdvice(problem)));
  throw new OperationError(
    [`No value came from ${empty.map(({ device }) => device).join(', ')}.`, ...advice].join('\n'),
  );
}

/** One device at a time, so that no latency holds a wait for the bus. */
async function pollBus(bus: BusConfig, devices: readonly DeviceConfig[], options: ReadOptions): Promise<Polled[]> {
  if (devices.length === 0) return [];
  const print = options.trace ? printingTrace(bus.name) : undefined;
  let firstSent: number | undefined;
  const link = bus.driver.open(bus, {
    trace(direction, bytes) {
      if (direction === 'sent') firstSent ??= performance.now();
      print?.(direction, bytes);
    },
  });
  const instruments = devices.map((device) => instrumentOf(device, link.attach(device), () => performance.now()));
  const polled: Polled[] = [];
  for (const [index, instrument] of instruments.entries()) {
    let started: number;
    let reading: Reading;
    for (let polls = 0; ; polls++) {
      started = performance.now();
      firstSent = undefined;
      reading = await instrument.poll();
      // Values are stale, with no problem yet, until the heartbeat has been seen to change.
      if (reading.problem || !reading.quality.includes(Quality.stale)) break;
      if (polls === 0) console.error(`Waiting for the heartbeat of ${devices[index].name} to change...`);
      await sleep(Math.min(devices[index].every, HEARTBEAT_POLL));
    }
    const steadyTime = performance.now();
    // Opening the port is no part of a device's latency.
    const latency = Math.round(10 * (steadyTime - (firstSent ?? started))) / 10;
    polled.push({
      ...reading,
      device: devices[index].name,
      points: instrument.points,
      time: Date.now(),
      steadyTime,
      latency,
    });
  }
  await link.close();
  return polled;
}

function describe({ device, points, values, quality, problem, latency }: Polled): string[] {
  const rows = points.map(({ name, unit, states }, index) => {
    const code = quality[index];
    if (code !== Quality.good)
      return [name, '-', QUALITY_NAMES[code], latency === undefined ? '' : (REASONS[code] ?? '')];
    const state = states?.[values[index]];
    return [name, formatQuantity(values[index], unit, DIGITS) + (state ? ` (${state})` : ''), 'good'];
  });
  const title = latency === undefined ? device : `${device}, in ${latency} ms`;
  return ['', problem ? `${title}: ${problem}` : title, ...alignColumns(rows, '  ')];
}

/** A line of `export --format jsonl`, with more beside it. */
function jsonOf({ time, device, points, values, quality, problem, latency }: Polled): string {
  const byName = (cell: (index: number) => unknown): object =>
    Object.fromEntries(points.map(({ name }, index) => [name, cell(index)]));
  return JSON.stringify({
    time: new Date(time).toISOString(),
    device,
    values: byName((index) => values[index]),
    quality: byName((index) => QUALITY_NAMES[quality[index]]),
    units: byName((index) => points[index].unit),
    states: byName((index) => points[index].states?.[values[index]]),
    problem,
    latency,
  });
}
