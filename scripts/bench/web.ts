// Times the history API of a running agent with 90 days of 200 points at 1 Hz, and 120,000 events.
// Usage: node scripts/bench/web.ts [EXECUTABLE] [FOLDER]   A folder is filled once, and kept for later runs.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadGateway } from '../../agent/config/gateway.ts';
import { openStore } from '../../agent/store/store.ts';
import { DAY, MINUTE } from '../../foundation/duration.ts';
import { executableToMeasure } from './executable.ts';
import { databaseOf, fill, log, repeat, START, signal } from './filled-store.ts';
import { pageOf, writeIdleConfig } from './idle-gateway.ts';

const executable = executableToMeasure(process.argv[2]);
const kept = process.argv.at(3);
const [DAYS, EPISODES, REPEATS] = [90, 60_000, 5];
const iso = (time: number): string => new Date(time).toISOString();
const folder = kept ?? mkdtempSync(join(tmpdir(), 'picket-bench-'));
const config = await writeIdleConfig(folder);
if (!existsSync(databaseOf(config))) {
  await fill(config, DAY, (time, point) => Math.round(signal(time, point, 0.002) * 10) / 10, 0.1);
  repeat(config, DAYS);
}
const store = await openStore(loadGateway(config), log);
for (let episode = Math.floor(store.journal.seq / 2); episode < EPISODES; episode++) {
  const time = START + (episode * DAYS * DAY) / EPISODES;
  const subject = { alarm: randomUUID(), monitor: 'pump', priority: 'high', message: 'd3.p7 is unusual' } as const;
  const readings = { 'd3.p7': Array.from({ length: 20 }, () => [iso(time), 309.1] as const) };
  store.journal.append({ ...subject, type: 'alarm.raised', time: iso(time), evidence: { blame: ['d3.p7'], readings } });
  store.journal.append({ ...subject, type: 'alarm.cleared', time: iso(time + MINUTE / 2), raised: iso(time) });
  if (episode % 500 === 0) await new Promise((resolve) => setTimeout(resolve, 50));
}
await store.close();

const agent = spawn(executable, ['run', '-c', config]);
const url = await pageOf(agent);

async function time(title: string, path: string, repeats = REPEATS): Promise<string> {
  const lengths: number[] = [];
  let text = '';
  while (lengths.length < repeats) {
    const start = performance.now();
    const response = await fetch(`${url}/api/${path}`);
    text = await response.text();
    if (!response.ok) throw new Error(text);
    lengths.push(performance.now() - start);
  }
  console.log(`${title}: ${lengths.sort((a, b) => a - b)[repeats >> 1].toFixed(0)} ms, ${text.length} bytes`);
  return text;
}

const last = (days: number): string => `from=${iso(START + (DAYS - days) * DAY)}&to=${iso(START + DAYS * DAY)}`;
const [ONE_DEVICE, FIVE_DEVICES] = ['points=d3.p1,d3.p2,d3.p3,d3.p4,d3.p5', 'points=d1.p1,d2.p2,d3.p3,d4.p4,d5.p5'];
try {
  await time('90 days, five devices, starting the query process', `series?${FIVE_DEVICES}&${last(90)}`, 1);
  for (const days of [1 / 24, 1, 3, 10, 90]) {
    await time(`${days.toPrecision(2)} days, one device`, `series?${ONE_DEVICE}&${last(days)}`);
    await time(`${days.toPrecision(2)} days, five devices`, `series?${FIVE_DEVICES}&${last(days)}`);
  }
  const { alarms } = JSON.parse(await time('50 alarms', 'alarms'));
  await time('An alarm, the first time', `alarms/${alarms[0].alarm}`, 1);
  await time('100 events', 'events');
  await time('CSV of a day of five points', `readings.csv?${ONE_DEVICE}&${last(1)}`, 1);
  await time('CSV of 30 days of 200 points, summary=15m', `readings.csv?${last(30)}&summary=15m`, 1);
} finally {
  agent.kill();
  await once(agent, 'exit');
  if (!kept) rmSync(folder, { recursive: true });
}
