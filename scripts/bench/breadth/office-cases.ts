// What the office runs: fleet commands and releases.
import { randomUUID } from 'node:crypto';
import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { connectAsync } from 'mqtt';
import { HOUR } from '../../../foundation/duration.ts';
import { seededRandom } from '../../../foundation/random.ts';
import { startMosquitto } from '../../../test/rigs/mosquitto.ts';
import { count, made } from './data-files.ts';
import { type Axis, EVENTS, HOURS } from './gateway-cases.ts';
import { withGateway } from './gateways.ts';
import type { Case, Cost } from './growth.ts';
import type { Meter } from './meter.ts';

const remove = (...paths: string[]): void => {
  for (const path of paths) rmSync(path, { recursive: true, force: true });
};

/** The options that name the example template, with no ledger yet, and a sheet of that many sites. */
function templateFor(sites: number): string {
  remove('station.ledger', 'configs');
  cpSync(join(import.meta.dirname, '../../../examples/fleet/station.yaml'), 'station.yaml');
  const random = seededRandom(1);
  const sheet = made(`sites-${sites}.csv`, () => [
    'id,plc host,plc port,high level,delay,second pump',
    ...count(sites, (site) => `ps-${site},127.0.0.1,${5020 + site},${(3 + random.uniform()).toFixed(2)},,${site % 2}`),
  ]);
  return `--template station.yaml --values ${sheet}`;
}

/** Lends a broker that retains the last report of that many sites, all offline. */
async function withFleet(sites: number, work: (url: string) => Promise<Cost>): Promise<Cost> {
  const broker = await startMosquitto();
  try {
    const client = await connectAsync(broker.url);
    for (const gateway of count(sites, (site) => `ps-${site}`)) {
      const time = new Date().toISOString();
      const report = { gateway, version: '0.2.0', time, journal: randomUUID(), seq: 1, alarms: [], heartbeat: HOUR };
      const status = JSON.stringify({ ...report, online: false });
      await client.publishAsync(`picket/${gateway}/status`, status, { retain: true, qos: 1 });
    }
    await client.endAsync();
    return await work(broker.url);
  } finally {
    await broker.close();
  }
}

export function officeCases(meter: Meter): Case[] {
  /** The time of both ends, and the memory of the office's command. */
  const asking = (name: string, axis: Axis, line: string): Case => ({
    ...axis,
    name,
    run: (size) =>
      withFleet(0, (url) => {
        const ask = (config: string): Promise<Cost> =>
          meter.withAgent(config, async (agent) => {
            const isOnline = async (): Promise<boolean> =>
              (await (await fetch(`${agent.url}/metrics`)).text()).match(/^picket_uplink_connected.* 1$/m) !== null;
            while (!(await isOnline())) await new Promise((resolve) => setTimeout(resolve, 100));
            const before = agent.cost();
            const office = await meter.command(`${line} --url ${url}`);
            return { ...office, seconds: office.seconds + agent.cost().seconds - before.seconds };
          });
        return withGateway(axis.shape(size), ask, { uplinks: { desk: { type: 'mqtt', url } } });
      }),
  });
  const pack = async (megabytes: number): Promise<Cost> => {
    if (!existsSync('release.key')) await meter.command('release keygen --out release');
    const random = seededRandom(1);
    const code = made(`code-${megabytes}.cjs`, () => count(50_000 * megabytes, () => `// ${random.uniform()}`));
    remove('code.release');
    return meter.command(`release pack --key release.key --version 9.0.0 --bundle ${code} --out code.release`);
  };
  const apply = async (megabytes: number): Promise<Cost> => {
    await pack(megabytes);
    remove('updated');
    const settings = { gateway: { id: 'bench', dataDir: 'updated' }, updates: { trustedKeys: ['release.pub'] } };
    return withGateway({}, (config) => meter.command(`update apply code.release -c ${config}`), settings);
  };
  const sites = (name: string, usual: number, run: Case['run']): Case => ({ name, grows: 'sites', usual, run });
  return [
    sites('fleet status', 500, (size) => withFleet(size, (url) => meter.command(`fleet status --url ${url}`))),
    sites('fleet render', 100, (size) => meter.command(`fleet render ${templateFor(size)} --out configs`)),
    sites('fleet push --dry-run', 100, (size) =>
      withFleet(size, (url) => meter.command(`fleet push ${templateFor(size)} --dry-run --url ${url}`)),
    ),
    asking('fleet fetch', HOURS, 'fleet fetch bench --out fetched.csv'),
    asking('fleet events --since', { ...EVENTS, usual: 1000 }, 'fleet events --since 2020-01-01'),
    { name: 'release pack', grows: 'MB of code', usual: 1, run: pack },
    { name: 'update apply', grows: 'MB of code', usual: 1, run: apply },
  ];
}
