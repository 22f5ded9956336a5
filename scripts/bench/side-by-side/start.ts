// From starting the process until another process can read a new frame from the database.
import { existsSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { startMosquitto } from '../../../test/rigs/mosquitto.ts';
import { type SiteSize, serveNoise } from '../noisy-site.ts';
import { W1, W2 } from './contender.ts';
import { type Findings, type Options, percentile, type Row, under } from './findings.ts';
import { storedBytes, storeHistory } from './history.ts';
import { askStore, configFor, databaseIn, writeConfig } from './picket.ts';
import { Program } from './program.ts';

const STARTS = 5;
const LOOK_EVERY: Milliseconds = 5;
const MOST_SECONDS = 0.5;
/** The default `maxSize`. */
const FULL_BYTES = 4e9;

function hasFrameSince(folder: string, time: number): boolean {
  if (!existsSync(`${databaseIn(folder)}-wal`)) return false;
  try {
    return askStore(folder, 'SELECT EXISTS (SELECT 1 FROM frames WHERE time >= ?)', time) === 1;
  } catch (error) {
    if (/no such table|locked/.test(String(error))) return false;
    throw error;
  }
}

export async function measureStart(options: Options, cleanUp: AsyncDisposableStack): Promise<Findings> {
  const instruments = cleanUp.adopt(await serveNoise(), (server) => server.close());
  const broker = cleanUp.adopt(await startMosquitto(), (mosquitto) => mosquitto.close());
  const configure = (folder: string, size: SiteSize): string =>
    writeConfig(folder, configFor({ folder, size, modbusPort: instruments.port, brokerPort: broker.port }));

  const costs: string[] = [];

  async function measure(work: string, size: SiteSize, nextFolder: () => string): Promise<Row> {
    const times: Milliseconds[] = [];
    const cpuTimes: Milliseconds[] = [];
    while (times.length < STARTS) {
      const folder = nextFolder();
      configure(folder, size);
      const start = Date.now();
      const agent = cleanUp.use(new Program(options.executable, ['run'], folder));
      await agent.until('stored reading', () => hasFrameSince(folder, start), LOOK_EVERY);
      times.push(Date.now() - start);
      cpuTimes.push(agent.cpu());
      await agent.stop();
    }
    costs.push(`${percentile(cpuTimes, 0.5).toFixed(0)} ms`);
    return under(`Start to first stored reading: ${work}`, percentile(times, 0.5) / SECOND, MOST_SECONDS, 's');
  }

  const newFolder = (): string => mkdtempSync(join(options.folder, 'store-'));
  const rows = [await measure('W1, no store yet', W1, newFolder), await measure('W2, no store yet', W2, newFolder)];
  const full = newFolder();
  const config = configure(full, W1);
  await storeHistory(config, (bytesAnHour) => Math.floor(FULL_BYTES / bytesAnHour));
  const notes = [`The full store took ${(storedBytes(config) / 1e9).toFixed(2)} GB.`];
  rows.push(await measure('W1, full store', W1, () => full), await measure('W2, full store', W2, () => full));
  notes.push(`CPU time to the first stored reading, row by row: ${costs.join(', ')}.`);
  return { rows, notes };
}
