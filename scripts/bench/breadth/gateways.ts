// Configurations and stores of each size. Each function returns the name of a configuration.
import { existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadGateway } from '../../../agent/config/gateway.ts';
import { openStore } from '../../../agent/store/store.ts';
import { HOUR, MINUTE } from '../../../foundation/duration.ts';
import { fill, log, repeat, START, signal } from '../filled-store.ts';
import { noisySite, serveNoise } from '../noisy-site.ts';
import { count } from './data-files.ts';

export interface Shape {
  readonly devices?: number;
  readonly points?: number;
  readonly monitors?: number;
  /** Of 200 points at 1 Hz, in the store. */
  readonly hours?: number;
  readonly events?: number;
}

export const iso = (time: number): string => new Date(time).toISOString();
export const FIRST_ALARM = 'episode-0';

async function fillJournal(config: string, events: number): Promise<void> {
  const store = await openStore(loadGateway(config), log);
  for (let episode = 0; episode < events / 2; episode++) {
    const time = START + (episode + 30) * MINUTE;
    const subject = { alarm: `episode-${episode}`, monitor: 'm0', priority: 'high', message: 'd0.p0 is high' } as const;
    const evidence = { blame: ['d0.p0'], readings: { 'd0.p0': count(20, () => [iso(time), 309.1] as const) } };
    store.journal.append({ ...subject, type: 'alarm.raised', time: iso(time), evidence });
    store.journal.append({ ...subject, type: 'alarm.cleared', time: iso(time + MINUTE / 2), raised: iso(time) });
    if (episode % 500 === 0) await sleep(20);
  }
  await store.close();
}

/** Lends a gateway whose devices answer. They are polled once an hour, so that polling adds nothing to a measurement. */
export async function withGateway<T>(shape: Shape, work: (config: string) => Promise<T>, more = {}): Promise<T> {
  const { devices = 10, points = 20, monitors = 1, hours = 0, events = 0 } = shape;
  const name = `gateway-${[devices, points, monitors, hours, events].join('-')}`;
  const config = `${name}.yaml`;
  const server = await serveNoise();
  const limit = (index: number): object => ({
    kind: 'limit',
    inputs: [`d${index % devices}.p${Math.floor(index / devices) % points}`],
    above: 1000,
  });
  const settings = {
    ...noisySite(server.port, { devices, points, every: '1h' }),
    gateway: { id: 'bench', dataDir: name, maxSize: '20GB' },
    monitors: Object.fromEntries(count(monitors, (index) => [`m${index}`, limit(index)])),
    web: { listen: '127.0.0.1:0' },
    ...more,
  };
  try {
    writeFileSync(config, JSON.stringify(settings, null, 1));
    const isNew = !existsSync(name);
    if (isNew && hours > 0) {
      await fill(config, HOUR, (time, point) => Math.round(signal(time, point, 0.002) * 10) / 10, 0.1);
      repeat(config, hours, HOUR);
    }
    if (isNew && events > 0) await fillJournal(config, events);
    return await work(config);
  } finally {
    await server.close();
  }
}
