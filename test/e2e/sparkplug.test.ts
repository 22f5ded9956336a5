import { expect, onTestFinished, test } from 'vitest';
import { startHost } from '../agent/uplinks/sparkplug/host.ts';
import { levelSite } from '../rigs/level-site.ts';
import { startMosquitto } from '../rigs/mosquitto.ts';
import { picket, startPicket, until } from '../rigs/picket.ts';

test('a SCADA host gets live values, and as history what happened while it was away and the agent was killed', async () => {
  let level = 1;
  const broker = await startMosquitto();
  onTestFinished(() => broker.close());
  const host = await startHost(broker.url);
  await host.state(true, 1);
  const config = await levelSite(
    () => level,
    `uplinks:\n  scada: { type: sparkplug, url: "${broker.url}", group: Water, primaryHost: scada }`,
  );
  const heard = (value) => until(() => host.values('DDATA', 'level').find((metric) => metric.value === value));

  const first = startPicket(['run', '-c', config]);
  await until(() => host.of('DBIRTH').length > 0);
  level = 2;
  const live = await heard(2);
  expect(live.historical).toBe(false);
  expect(Math.abs(live.time - Date.now())).toBeLessThan(60_000);
  await host.state(false, 1);
  await until(() => host.of('NDEATH').length > 0);
  level = 5;
  await until(async () => (await picket(['export', '-c', config, '--format', 'jsonl'])).stdout.includes('"level":5'));
  await until(async () => (await picket(['events', '-c', config, '--json'])).stdout.includes('alarm.raised'));
  first.kill('SIGKILL');
  await first.exited;

  level = 6;
  await host.state(true, 2);
  const second = startPicket(['run', '-c', config]);
  expect(await heard(5)).toMatchObject({ historical: true });
  expect(host.events()).toContainEqual(expect.objectContaining({ type: 'alarm.raised', historical: true }));
  expect(host.values('NBIRTH', 'Alarms/high-level').map(({ value }) => value)).toEqual([false, true]);
  const [before, after] = host.values('NBIRTH', 'bdSeq').map(({ value }) => value);
  expect(after).toBeGreaterThan(before);
  second.kill('SIGTERM');
  expect((await second.exited).code).toBe(0);
  await until(() => host.messages.at(-1).type === 'NDEATH');
  expect(host.messages.at(-1)).toMatchObject({ topic: 'spBv1.0/Water/NDEATH/ps-1', metrics: [{ value: after }] });
  expect(host.violations).toEqual([]);
});
