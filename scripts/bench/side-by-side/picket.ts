import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { stringify } from 'yaml';
import { databasePath } from '../../../agent/store/database.ts';
import { noisySite } from '../noisy-site.ts';
import type { Contender, Station } from './contender.ts';
import { Program } from './program.ts';

interface Series {
  readonly time: string;
  readonly offsets: number[];
  readonly values: Record<string, (number | null)[]>;
}

/** Where a write-ahead log's header counts its checkpoints. */
const CHECKPOINTS_AT = 12;

/** The defaults, but for the page's port, with raw telemetry. */
export const gatewayFor = (brokerPort: number, gateway: object = {}): object => ({
  gateway: { id: 'bench', dataDir: 'data', ...gateway },
  web: { listen: '127.0.0.1:0' },
  uplinks: { central: { type: 'mqtt', url: `mqtt://127.0.0.1:${brokerPort}`, telemetry: 'raw' } },
});

export const configFor = ({ modbusPort, brokerPort, size }: Station, gateway?: object): object => ({
  ...noisySite(modbusPort, size),
  ...gatewayFor(brokerPort, gateway),
});

export function writeConfig(folder: string, config: object): string {
  const file = join(folder, 'picket.yaml');
  writeFileSync(file, stringify(config));
  return file;
}

export const databaseIn = (folder: string): string => databasePath(join(folder, 'data'));

/** One number, through a connection that closes at once so as never to hold up a checkpoint. */
export function askStore(folder: string, sql: string, ...values: number[]): number {
  const database = new Sqlite(databaseIn(folder), { readonly: true });
  try {
    return Number(database.prepare(sql).pluck().get(values));
  } finally {
    database.close();
  }
}

export function upkeepSoFar(folder: string): { compactions: number; checkpoints: number } {
  const count = Buffer.alloc(4);
  const log = openSync(`${databaseIn(folder)}-wal`, 'r');
  readSync(log, count, { position: CHECKPOINTS_AT });
  closeSync(log);
  return { compactions: askStore(folder, 'SELECT count(*) FROM segments'), checkpoints: count.readUInt32BE() };
}

export const picket = (executable: string): Contender => ({
  name: 'Picket',
  topics: 'picket/bench/telemetry',
  start(station) {
    writeConfig(station.folder, configFor(station));
    return new Program(executable, ['run'], station.folder);
  },
  deliveriesIn: (payload) =>
    (JSON.parse(payload).series as Series[]).flatMap(({ time, offsets, values }) => {
      const columns = Object.values(values);
      return offsets.map((offset, row) => ({
        time: Date.parse(time) + offset,
        readings: columns.filter((column) => column[row] !== null).length,
      }));
    }),
});
