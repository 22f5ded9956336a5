// The instrument's end of a pty, and devices opened from a config as the agent opens them. Call these inside a test.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { loadConfig } from '../../agent/config/config.ts';
import type { BusOptions } from '../../agent/polling/driver.ts';
import { QUALITY_NAMES, type Reading } from '../../drivers/frame.ts';
import { serialConnector } from '../../drivers/ports/serial.ts';
import { scratchFolder } from './picket.ts';

type Send = (text: string) => void;

/** Each character is one byte. */
export async function instrumentEnd(
  path: string,
  onText: (text: string, send: Send) => void = () => {},
): Promise<Send> {
  const send: Send = (text) => connection.write(Buffer.from(text, 'latin1'));
  const connect = serialConnector({ path, baud: 9600, parity: 'none', dataBits: 8, stopBits: 1 });
  const listener = { onBytes: (bytes: Buffer) => onText(bytes.toString('latin1'), send), onLost() {} };
  const connection = await connect(listener, new AbortController().signal);
  onTestFinished(() => connection.close());
  return send;
}

/** Hears one SDI-12 command at a time, although a command and its retry can arrive together after a stall. */
export function sensorEnd(path: string, onCommand: (command: string, send: Send) => void): Promise<Send> {
  let unread = '';
  return instrumentEnd(path, (text, send) => {
    const pieces = (unread + text).split('!');
    unread = pieces.pop() as string;
    for (const piece of pieces) onCommand(`${piece}!`, send);
  });
}

export function writeConfig(buses: object, devices: object): string {
  const file = join(scratchFolder(), 'picket.yaml');
  writeFileSync(file, stringify({ gateway: { id: 'test', dataDir: 'data' }, buses, devices }));
  return file;
}

/** Each point's value, or the name of its quality. */
export function shown({ values, quality }: Reading): (number | string)[] {
  return [...quality].map((code, index) => (code === 0 ? values[index] : QUALITY_NAMES[code]));
}

export function loadBus(bus: object, devices: object[]) {
  const named = Object.fromEntries(devices.map((device, index) => [`d${index}`, { bus: 'field', ...device }]));
  const config = loadConfig(writeConfig({ field: bus }, named));
  return { bus: config.polling.buses[0], devices: config.polling.devices };
}

/** A function that polls, for each device. */
export function openDevices(busKeys: object, deviceKeys: object[], options?: BusOptions) {
  const { bus, devices } = loadBus(busKeys, deviceKeys);
  const open = bus.driver.open(bus, options);
  onTestFinished(() => open.close());
  return devices.map((device) => open.attach(device)).map((instrument) => async () => shown(await instrument.poll()));
}
