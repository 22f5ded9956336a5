import Sqlite from 'better-sqlite3';
import { loadGateway } from '../../agent/config/gateway.ts';
import { Readings } from '../../agent/store/readings/readings.ts';
import { openStore } from '../../agent/store/store.ts';
import { DAY, HOUR, MINUTE } from '../../foundation/duration.ts';
import { seededRandom } from '../../foundation/random.ts';
import { databaseOf, log } from '../../scripts/bench/filled-store.ts';
import { configFile } from '../rigs/agent-parts.ts';
import { pageAddress, startPicket, until } from '../rigs/picket.ts';
import { serveRegisters } from '../rigs/registers.ts';

/** Ninety days of a reading every five minutes, with one spike 20 days ago and a gap from 60 to 54 days ago. */
async function storeHistory(config: string, now: number) {
  const gateway = loadGateway(config);
  await (await openStore(gateway, log)).close();
  const database = new Sqlite(databaseOf(config));
  const readings = new Readings(database, { limits: gateway, log, report() {}, trimEvents: () => 0 });
  const points = [{ name: 'level', unit: 'mm' }, { name: 'running' }];
  for (let age = 90 * DAY; age > 0; age -= 5 * MINUTE) {
    if (age < 60 * DAY && age > 54 * DAY) continue;
    const wave = Math.sin(age / HOUR);
    const values = Float64Array.of(age === 20 * DAY ? 2777 : Math.round(1000 + 20 * wave), Number(wave > 0));
    readings.add({
      device: 'well',
      points,
      time: now - age,
      steadyTime: now - age,
      values,
      quality: new Uint8Array(2),
    });
    if (age % DAY > 5 * MINUTE) continue;
    database.transaction(() => readings.write())();
    readings.committed();
    while (readings.tidy());
  }
  readings.close();
  database.close();
}

/** A running agent with a history. `plant.level` sets what its device reads from now on. */
export async function chartsSite(monitors = '') {
  const random = seededRandom(1);
  const plant = { level: 1000 };
  const device = await serveRegisters(
    () => Math.round(plant.level + 10 * random.normal()),
    () => 1,
  );
  const config = configFile(`gateway: { id: ps-1, dataDir: data }
buses:
  plc: { type: modbus-tcp, host: 127.0.0.1, port: ${device.port} }
devices:
  well:
    bus: plc
    every: 50ms
    timeout: 20s
    silentAfter: 1s
    points: { level: { table: holding, address: 0, unit: mm }, running: { table: holding, address: 1, bit: 0 } }
monitors:
  high-level: { kind: limit, inputs: [well.level], above: 3000, priority: high }
  ${monitors}
web: { listen: "127.0.0.1:0" }
`);
  await storeHistory(config, Date.now());
  const agent = startPicket(['run', '-c', config]);
  const url = new URL(await pageAddress(agent)).origin;
  const status = async () => (await fetch(`${url}/api/status`)).json();
  /** Asks gently: requests are rate-limited. */
  const once = (find) =>
    until(async () => find(await status()) || new Promise((wake) => setTimeout(wake, 200)), { timeout: 60_000 });
  const alarmOf = async (name: string) =>
    (await once(({ alarms, held }) => [...alarms, ...held].find(({ monitor }) => monitor === name))).alarm;
  await once(({ points }) => points.length);
  return { url, plant, device, status, once, alarmOf };
}
