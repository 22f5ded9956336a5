import { writeFileSync } from 'node:fs';
import { setImmediate as turn } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { loadConfig } from '../../../agent/config/config.ts';
import { trainFromStore } from '../../../agent/learning/train-from-store.ts';
import { startMonitors } from '../../../agent/monitors/monitors.ts';
import { openForReading } from '../../../agent/store/database.ts';
import { FrameReader } from '../../../agent/store/readings/frame-reader.ts';
import { openStore } from '../../../agent/store/store.ts';
import { MINUTE } from '../../../foundation/duration.ts';
import { seededRandom } from '../../../foundation/random.ts';
import { configFile, frameOf, manualClock, quietLog } from '../../rigs/agent-parts.ts';
import { until } from '../../rigs/picket.ts';

const configWith = (keys) => `gateway: { id: g }
buses: { plc: { type: modbus-tcp, host: 127.0.0.1 } }
devices:
  pump:
    bus: plc
    every: 1m
    points:
      current: { table: holding, address: 0, type: float32, unit: A }
      temp: { table: holding, address: 2, type: float32 }
      running: { table: coil, address: 0 }
monitors:
  health: { ${keys} }
`;

/** Monitors over a real store, a frame a minute. Training runs in this process, between calls of `feed`. */
export async function learningSite(keys, files = {}) {
  const path = configFile(configWith(keys), files);
  const clock = manualClock(1.8e12);
  const random = seededRandom(5);
  const standing = new Set();
  const stretches = { excluded: [], normal: [] };
  const events = [];
  const orders = [];
  const record = (type, message) => events.push({ type, message, time: clock.steady() });
  const alarms = {
    isInMaintenance: () => false,
    stands: (name) => standing.has(name),
    raise: (name, _time, { message }) => !standing.has(name) && standing.add(name) && record('raised', message),
    clear: (name, _time, message) => standing.delete(name) && record('cleared', message),
    closeAllBut() {},
    outlastWeather() {},
  };
  const trainer = { run: (order) => new Promise((resolve, reject) => orders.push({ order, resolve, reject })) };
  let config = loadConfig(path);
  const store = await openStore(config.gateway, quietLog);
  const start = () =>
    startMonitors(config.monitors, {
      ...{ gateway: config.gateway, catalog: config.catalog, devices: config.polling.devices, log: quietLog },
      ...{ alarms, clock, trainer, states: store.states, report: record },
      stretches: () => stretches,
      lastSeq: () => store.readings.lastSeq(),
    });

  const site = {
    path,
    clock,
    events,
    stretches,
    store,
    dataDir: config.gateway.dataDir,
    monitors: start(),
    /** Added to the wall time. */
    step: 0,
    /** Stands in for the training process. */
    train: (job) => trainFromStore(job, () => {}),
    health: () => site.monitors.health()[0],
    story: () => events.map(({ type }) => type),
    /** `shape` gives a minute's current and whether the pump runs. */
    async feed(minutes, shape = () => [10, 1]) {
      for (let minute = 0; minute < minutes; minute++) {
        clock.moveTo(clock.steady() + MINUTE);
        const [current, running] = shape(minute);
        const values = [current + 0.1 * random.normal(), 40 + random.normal(), running];
        const frame = frameOf('pump', config.polling.devices[0].points, clock.steady(), values);
        const stamped = { ...frame, time: frame.time + site.step };
        store.add(stamped);
        site.monitors.see(stamped);
      }
      for (const { order, resolve, reject } of orders.splice(0)) {
        await committed(site);
        await Promise.resolve(order.job()).then(site.train).then(resolve, reject);
      }
      await turn();
    },
    async restart(edited = keys) {
      await site.monitors.stop();
      writeFileSync(path, configWith(edited));
      config = loadConfig(path);
      site.monitors = start();
    },
  };
  onTestFinished(async () => {
    await site.monitors.stop();
    await store.close();
  });
  return site;
}

async function committed({ dataDir, store }) {
  const database = openForReading(dataDir);
  await until(() => new FrameReader(database).newestSeq() === store.readings.lastSeq());
  database.close();
}
