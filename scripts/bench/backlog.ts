// Drains a backlog into Mosquitto with the built executable. Usage: npm run bench:backlog -- [EXECUTABLE] [DAYS]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectAsync } from 'mqtt';
import { stringify } from 'yaml';
import { loadGateway } from '../../agent/config/gateway.ts';
import { openStore } from '../../agent/store/store.ts';
import { formatBytes } from '../../foundation/byte-size.ts';
import { DAY, formatDuration, SECOND } from '../../foundation/duration.ts';
import { startMosquitto } from '../../test/rigs/mosquitto.ts';
import { executableToMeasure } from './executable.ts';
import { DEVICES, fill, log, POINTS, repeat, START, signal } from './filled-store.ts';

const executable = executableToMeasure(process.argv[2]);
const days = Number(process.argv[3] ?? 7);
const seconds = (days * DAY) / SECOND;
const SECONDS_PER_EVENT = 10;

/** An outage's worth of noisy float32 readings and events. */
async function storeBacklog(config: string): Promise<void> {
  await fill(config, DAY, (time, point) => Math.fround(signal(time, point, 0.01)));
  repeat(config, days);
  const store = await openStore(loadGateway(config), log);
  for (let second = SECONDS_PER_EVENT; second <= seconds; second += SECONDS_PER_EVENT) {
    const time = new Date(START + second * SECOND).toISOString();
    store.journal.append({ time, type: 'bench', message: 'Something happened.' });
    while (store.journal.unsynced > 1000) await sleep(1);
  }
  await store.close();
}

/** Counts what arrives in order. */
async function drain(config: string, url: string): Promise<void> {
  const got = { events: 0, frames: 0, bytes: 0, framesBeforeLastEvent: 0 };
  const wanted = { events: Math.floor(seconds / SECONDS_PER_EVENT), frames: seconds * DEVICES };
  const office = await connectAsync(url);
  office.on('message', (topic, payload) => {
    const message = JSON.parse(payload.toString());
    if (topic.endsWith('/events') && message.seq === got.events + 1 && got.events < wanted.events) {
      got.events++;
      got.framesBeforeLastEvent = got.frames;
    }
    if (!topic.endsWith('/telemetry')) return;
    got.bytes += payload.length;
    const numbers = Float64Array.from(message.series.flatMap(({ seq }: { seq: number[] }) => seq)).sort();
    for (const seq of numbers) if (seq === got.frames + 1 && got.frames < wanted.frames) got.frames++;
  });
  await office.subscribeAsync('picket/#');

  const began = performance.now();
  const agent = spawn(executable, ['run', '-c', config], { stdio: ['ignore', 'ignore', 'inherit'] });
  const ended = once(agent, 'close');
  const peak = (): string => {
    const [, kibibytes] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${agent.pid}/status`, 'utf8')) ?? [];
    return `peak ${Math.round(Number(kibibytes) / 1024)} MiB`;
  };
  try {
    for (const share of [0.1, 0.5, 1]) {
      while (got.frames < share * wanted.frames && agent.exitCode === null) await sleep(50);
      console.log(`${share * 100}% of the frames after ${formatDuration(performance.now() - began)}, ${peak()}`);
    }
    const readings = got.frames * POINTS;
    const [userTicks, systemTicks] = readFileSync(`/proc/${agent.pid}/stat`, 'utf8').split(' ').slice(13, 15);
    const microseconds = (Number(userTicks) + Number(systemTicks)) * 10_000;
    console.log(`${got.events} of ${wanted.events} events, behind ${got.framesBeforeLastEvent} frames`);
    console.log(`${readings} readings in ${formatBytes(got.bytes)}`);
    console.log(
      `Each took ${(got.bytes / readings).toFixed(1)} bytes and ${(microseconds / readings).toFixed(2)} us of CPU`,
    );
  } finally {
    agent.kill();
    await Promise.all([ended, office.endAsync()]);
  }
}

const broker = await startMosquitto();
try {
  const config = join(broker.folder, 'picket.yaml');
  // The config needs a device. This one is never there.
  const buses = { line: { type: 'modbus-rtu', path: join(broker.folder, 'tty'), baud: 9600 } };
  const devices = { absent: { bus: 'line', unitId: 1, every: '1h', points: { x: { table: 'holding', address: 0 } } } };
  const uplinks = { office: { type: 'mqtt', url: broker.url, telemetry: 'raw' } };
  writeFileSync(config, stringify({ gateway: { id: 'bench', dataDir: 'data' }, buses, devices, uplinks }));
  await storeBacklog(config);
  await drain(config, broker.url);
} finally {
  await broker.close();
}
