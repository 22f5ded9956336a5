// Size at rest and export speed, through the built executable. Usage: npm run bench:store -- [EXECUTABLE] [DAYS]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import Sqlite from 'better-sqlite3';
import { loadGateway } from '../../agent/config/gateway.ts';
import { databasePath } from '../../agent/store/database.ts';
import { Readings } from '../../agent/store/readings/readings.ts';
import { openStore } from '../../agent/store/store.ts';
import { DAY, HOUR, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { seededRandom } from '../../foundation/random.ts';

const executable = resolve(process.argv[2] ?? 'dist/picket');
const days = Number(process.argv[3] ?? 90);
const START = Date.UTC(2026, 0, 1);
const DEVICES = 10;
const POINTS = 20;
const log = { debug() {}, info() {}, warn: console.error, error: console.error };
const random = seededRandom(1);

/** A slow wave of 5% about the point's own level, and Gaussian noise. */
const signal = (time: number, point: number, noise: number): number =>
  (50 + 37 * point) * (1 + 0.05 * Math.sin(time / HOUR + point) + noise * random.normal());

async function fill(span: Milliseconds, valueAt: (time: number, point: number) => number, scale = 1): Promise<string> {
  const config = join(mkdtempSync(join(tmpdir(), 'picket-bench-')), 'picket.yaml');
  writeFileSync(config, 'gateway: { id: bench }');
  const gateway = loadGateway(config);
  await (await openStore(gateway, log)).close();
  const database = new Sqlite(databasePath(gateway.dataDir));
  const readings = new Readings(database, { limits: gateway, log, report() {}, trimEvents: () => 0 });
  const devices = Array.from({ length: DEVICES }, (_, index) => ({
    device: `d${index}`,
    points: Array.from({ length: POINTS }, (_, point) => ({ name: `p${point}`, scale })),
  }));
  for (let second = START; second < START + span; second += SECOND) {
    let time = second;
    for (const device of devices) {
      time += random.below(3);
      const values = new Float64Array(POINTS).map((_, point) => valueAt(time, point));
      readings.add({ ...device, time, steadyTime: time, values, quality: new Uint8Array(POINTS) });
    }
    if ((second + SECOND) % (60 * SECOND) !== 0) continue;
    database.transaction(() => readings.write())();
    readings.committed();
    while (readings.tidy());
  }
  readings.close();
  database.close();
  return config;
}

const databaseOf = (config: string): string => databasePath(loadGateway(config).dataDir);

/** Generating months would take an hour, so the stored day is copied under later times. */
function repeat(config: string): void {
  const database = new Sqlite(databaseOf(config));
  database.exec('PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF');
  const frames = (DEVICES * DAY) / SECOND;
  for (let day = 1; day < days; day++) {
    const [seq, time] = [day * frames, day * DAY];
    database.exec(`
      INSERT INTO segments SELECT last_seq + ${seq}, first_seq + ${seq}, first_time + ${time}, last_time + ${time}, 0, readings, 1
        FROM segments WHERE last_seq <= ${frames};
      INSERT INTO blocks SELECT segment + ${seq}, layout, data FROM blocks WHERE segment <= ${frames};
      INSERT INTO summaries SELECT segment + ${seq}, layout, data FROM summaries WHERE segment <= ${frames};
      UPDATE tallies SET value = ${seq + frames} WHERE name = 'compacted'`);
  }
  database.exec('PRAGMA journal_mode = WAL');
  database.close();
}

function timeExport(title: string, config: string, ...options: string[]): void {
  const command = ['-f', '%e s, peak %M KiB', executable, 'export', '-c', config, ...options];
  const { stderr } = spawnSync('/usr/bin/time', command, { stdio: ['ignore', 'ignore', 'pipe'], encoding: 'utf8' });
  console.log(`${title}: ${stderr.trim()}`);
}

const CASES: [title: string, valueAt: (time: number, point: number) => number, scale?: number][] = [
  ['16-bit, noise 0.1%', (time, point) => Math.round(10 * signal(time, point, 0.001)) / 10, 0.1],
  ['16-bit, noise 1%', (time, point) => Math.round(10 * signal(time, point, 0.01)) / 10, 0.1],
  ['float32, noise 1%', (time, point) => Math.fround(signal(time, point, 0.01))],
  ['float32, noise 0.1%', (time, point) => Math.fround(signal(time, point, 0.001))],
];
for (const [index, [title, valueAt, scale]] of CASES.entries()) {
  const isLast = index === CASES.length - 1;
  const span = isLast ? DAY : 2 * HOUR;
  const config = await fill(span, valueAt, scale);
  const bytes = statSync(databaseOf(config)).size / ((DEVICES * POINTS * span) / SECOND);
  console.log(`At rest, ${title}: ${bytes.toFixed(2)} bytes a reading`);
  if (isLast) {
    repeat(config);
    const date = new Date(START + Math.floor(days / 2) * DAY).toISOString().slice(0, 10);
    timeExport(`A day of one point from ${days} days`, config, '--points', 'd3.p7', '--from', date, '--to', date);
    timeExport('A day of all 200 points', config, '--from', date, '--to', date);
  }
  rmSync(join(config, '..'), { recursive: true });
}
