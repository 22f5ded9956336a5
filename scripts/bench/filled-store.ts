import Sqlite from 'better-sqlite3';
import { loadGateway } from '../../agent/config/gateway.ts';
import { databasePath } from '../../agent/store/database.ts';
import { Readings } from '../../agent/store/readings/readings.ts';
import { openStore } from '../../agent/store/store.ts';
import { DAY, HOUR, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { seededRandom } from '../../foundation/random.ts';

export const START = Date.UTC(2026, 0, 1);
export const DEVICES = 10;
export const POINTS = 20;
export const log = { debug() {}, info() {}, warn: console.error, error: console.error };
const random = seededRandom(1);

/** A slow wave of 5% about the point's own level, and Gaussian noise. */
export const signal = (time: number, point: number, noise: number): number =>
  (50 + 37 * point) * (1 + 0.05 * Math.sin(time / HOUR + point) + noise * random.normal());

/** Stores 200 points a second through the store's own code, with the uplink "office" owed all of them. */
export async function fill(
  config: string,
  span: Milliseconds,
  valueAt: (time: number, point: number) => number,
  scale = 1,
): Promise<void> {
  const gateway = loadGateway(config);
  await (await openStore(gateway, log)).close();
  const database = new Sqlite(databasePath(gateway.dataDir));
  const readings = new Readings(database, { limits: gateway, log, report() {}, trimEvents: () => 0 });
  readings.queue('office');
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
}

export const databaseOf = (config: string): string => databasePath(loadGateway(config).dataDir);

/** Generating months would take an hour, so the stored span is copied under later times. */
export function repeat(config: string, copies: number, span: Milliseconds = DAY): void {
  const database = new Sqlite(databaseOf(config));
  database.exec('PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF');
  const frames = (DEVICES * span) / SECOND;
  for (let copy = 1; copy < copies; copy++) {
    const [seq, time] = [copy * frames, copy * span];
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
