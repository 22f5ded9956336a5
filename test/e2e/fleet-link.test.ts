import { expect, test } from 'vitest';
import { startFleet } from '../rigs/fleet.ts';
import { freePort, until } from '../rigs/picket.ts';

test('a gateway that vanishes leaves its last whole report at the broker', async () => {
  const fleet = await startFleet(1);
  const [gateway] = fleet.gateways;
  expect(gateway.status()).toMatchObject({ heartbeat: 3_600_000, arch: process.arch, backlog: {} });
  fleet.level = 5;
  await until(() => fleet.heard.json('replies').some(({ report }) => report?.alarms.length === 1));
  await gateway.stop('SIGKILL');

  const retained = {};
  await fleet.office.subscribe('picket/ps-1/+', (payload, topic) => {
    retained[topic] = JSON.parse(payload.toString());
  });
  expect(retained['picket/ps-1/status'].online).toBe(false);
  expect(retained['picket/ps-1/replies'].report.alarms).toMatchObject([{ monitor: 'high-level' }]);
  await expect(fleet.office.ask('ps-1', 'ping')).rejects.toThrow('"ps-1" is offline');
});

test('with updates off a gateway answers, and names a dead device and a dead uplink without their addresses', async () => {
  const spare = '  spare: { type: mqtt, url: "mqtt://me:hunter2@127.0.0.1:PORT" }\n';
  const port = String(await freePort());
  const edit = (text) => text.replace('timeout: 20s', 'silentAfter: 1s') + spare.replace('PORT', port);
  const fleet = await startFleet(1, { updates: false, edit });
  const [gateway] = fleet.gateways;
  await fleet.radar.close();
  await until(() =>
    ['radar not answering', 'uplink spare down'].every((one) => gateway.status().problems.includes(one)),
  );
  const { alarms, ...health } = await fleet.office.ask('ps-1', 'ping');
  expect(JSON.stringify(health)).not.toMatch(/hunter2|127\.0|arch/);
  // The dead device's own alarm, once it is raised, does name the address to check.
  expect(JSON.stringify(alarms)).not.toContain('hunter2');
  await expect(fleet.office.ask('ps-1', 'constructor')).rejects.toThrow('does not know this request');
});
