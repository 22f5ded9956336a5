// What each demo site costs in real time, with the demo's own monitors and models.
import { copyFileSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import { SITES } from '../../../agent/demo/sites.ts';
import { SECOND } from '../../../foundation/duration.ts';
import { startMosquitto } from '../../../test/rigs/mosquitto.ts';
import { WARM_UP } from './contender.ts';
import { type Findings, type Options, type Row, under } from './findings.ts';
import { gatewayFor, writeConfig } from './picket.ts';
import { Program } from './program.ts';

const SECONDS = 600;
const MOST_PERCENT = 1;
const MODELS = join(import.meta.dirname, '../../../models/pretrained');

export async function measureSites(options: Options, cleanUp: AsyncDisposableStack): Promise<Findings> {
  const { executable, seconds = SECONDS } = options;
  const broker = cleanUp.adopt(await startMosquitto(), (mosquitto) => mosquitto.close());

  async function measure(name: string): Promise<Row> {
    const site = await SITES[name]();
    const folder = mkdtempSync(join(options.folder, name));
    const simulator = cleanUp.use(new Program(executable, ['simulate', name, '--listen', '127.0.0.1:0'], folder));
    await simulator.until('configuration', () => simulator.output.includes('monitors:'));
    // The simulator's configuration polls every second, which is far oftener than the demo's.
    const simulated = parse(simulator.output);
    const { monitors } = parse(site.config(0));
    for (const model of site.models) copyFileSync(join(MODELS, model), join(folder, model));
    writeConfig(folder, { ...simulated, monitors, ...gatewayFor(broker.port, { id: name }) });

    const { messages } = await broker.subscribe(`picket/${name}/telemetry`);
    const agent = cleanUp.use(new Program(executable, ['run'], folder));
    await agent.until('telemetry', () => messages.length > 0);
    await sleep(WARM_UP);
    const [start, cpuBefore] = [performance.now(), agent.cpu()];
    await sleep(seconds * SECOND);
    const percent = (100 * (agent.cpu() - cpuBefore)) / (performance.now() - start);
    return under(`Demo site ${name}: share of one core`, percent, MOST_PERCENT, '%');
  }

  return { rows: await Promise.all(Object.keys(SITES).map(measure)), notes: [`The demo sites ran for ${seconds} s.`] };
}
