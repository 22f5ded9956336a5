// How long the built executable takes to list simulated sites. Usage: npm run bench:fleet-status -- [EXECUTABLE]
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { connectAsync } from 'mqtt';
import type { SiteReport } from '../../agent/remote/report.ts';
import { HOUR } from '../../foundation/duration.ts';
import { startMosquitto } from '../../test/rigs/mosquitto.ts';
import { executableToMeasure } from './executable.ts';

const executable = executableToMeasure(process.argv[2]);
const RUNS = 5;

/** One site in ten has an alarm. */
function reportOf(index: number): SiteReport {
  const time = new Date().toISOString();
  const message = 'radar.level is 4.31 m, above 4.2 m for 30 s';
  const alarm = { alarm: crypto.randomUUID(), monitor: 'high-level', priority: 'high', since: time, message } as const;
  return {
    gateway: `ps-${index}`,
    version: '0.2.0',
    config: '1.0.3',
    time,
    journal: crypto.randomUUID(),
    seq: index,
    alarms: index % 10 === 0 ? [alarm] : [],
    online: true,
    backlog: { events: 0 },
    heartbeat: HOUR,
  };
}

for (const count of [1000, 10_000]) {
  const broker = await startMosquitto();
  try {
    const client = await connectAsync(broker.url);
    const retain = (topic: string, message: object): Promise<unknown> =>
      client.publishAsync(topic, JSON.stringify(message), { retain: true, qos: 1 });
    for (let index = 0; index < count; index++) {
      const report = reportOf(index);
      const { gateway, version, journal } = report;
      // One site in twelve has vanished, and left its will.
      const status = index % 12 === 0 ? { gateway, version, journal, online: false } : report;
      await Promise.all([retain(`picket/${gateway}/status`, status), retain(`picket/${gateway}/replies`, { report })]);
    }
    await client.endAsync();

    const seconds: number[] = [];
    for (let run = 0; run < RUNS; run++) {
      const start = performance.now();
      const args = ['fleet', 'status', '--url', broker.url];
      const { stdout } = await promisify(execFile)(executable, args, { maxBuffer: 1e8 });
      seconds.push((performance.now() - start) / 1000);
      const summary = stdout.trim().split('\n').at(-1);
      if (!summary?.startsWith(`${count} sites`) || !summary.includes(`; ${count / 10} in alarm`)) {
        throw new Error(`The list is not whole: ${summary}`);
      }
    }
    seconds.sort((a, b) => a - b);
    console.log(`${count} sites: median ${seconds[RUNS >> 1].toFixed(2)} s, slowest ${seconds[RUNS - 1].toFixed(2)} s`);
  } finally {
    await broker.close();
  }
}
