import { writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { systemClock } from '../../../agent/clock.ts';
import { loadConfig } from '../../../agent/config/config.ts';
import { RunningUplinks } from '../../../agent/reloading/running-uplinks.ts';
import { openStore } from '../../../agent/store/store.ts';
import { configFile, quietLog } from '../../rigs/agent-parts.ts';
import { makeCertificate } from '../../rigs/mosquitto.ts';
import { freePort, scratchFolder, until } from '../../rigs/picket.ts';

const SITE = `gateway: { id: ps-1 }
buses: { plc: { type: modbus-tcp, host: 127.0.0.1 } }
devices: { d: { bus: plc, points: { a: { table: holding, address: 0 } } } }
`;

async function site() {
  const file = configFile(SITE);
  const store = await openStore(loadConfig(file).gateway, quietLog);
  const released = [];
  const readings = {
    queue: (name) => store.readings.queue(name),
    release(name) {
      released.push(name);
      store.readings.release(name);
    },
  };
  const presence = () => ({ gateway: 'ps-1', version: '1', time: '', journal: 'j', seq: 0, alarms: [] });
  const parts = {
    gateway: 'ps-1',
    presence,
    latest: () => [],
    states: store.states,
    clock: systemClock(),
    log: quietLog,
  };
  const uplinks = new RunningUplinks({ journal: store.journal, readings }, parts);
  onTestFinished(() => uplinks.stop().then(() => store.close()));
  const follow = (section) => {
    writeFileSync(file, SITE + section);
    return uplinks.follow(loadConfig(file));
  };
  return { store, released, follow };
}

test('a removed uplink holds back neither events nor readings', async () => {
  const { store, released, follow } = await site();
  await follow(`uplinks: { office: { type: mqtt, url: "mqtt://127.0.0.1:${await freePort()}", telemetry: raw } }`);
  for (let count = 0; count < 3000; count++) store.journal.append({ time: '', type: 'note', message: 'm' });
  await until(() => store.journal.unsynced === 0);
  expect([store.journal.trim(), released]).toEqual([0, []]);
  await follow('');
  expect(store.journal.trim()).toBeGreaterThan(0);
  expect(released).toEqual(['office']);
});

test('an uplink restarts when its certificate file is replaced, and not before', async () => {
  const { released, follow } = await site();
  const folder = scratchFolder();
  const port = await freePort();
  const section = `uplinks:
  office: { type: mqtt, url: "mqtts://127.0.0.1:${port}", ca: ${folder}/ca.crt }
  hook: { type: webhook, url: "http://127.0.0.1:${port}/a", headers: { X-Site: a } }
  scada: { type: sparkplug, url: "mqtt://127.0.0.1:${port}", group: g }`;
  makeCertificate(folder, 'ca');
  await follow(section);
  await follow(section);
  expect(released).toEqual([]);
  makeCertificate(folder, 'ca');
  await follow(section);
  expect(released).toEqual(['office']);
  await follow(section.replace('/a"', '/b"'));
  expect(released).toEqual(['office', 'hook']);
});
