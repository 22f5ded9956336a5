import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { levelSite } from '../rigs/level-site.ts';
import { startMosquitto } from '../rigs/mosquitto.ts';
import { parseLines, picket, scratchFolder, startPicket, until } from '../rigs/picket.ts';

test('events that a killed broker had acknowledged and lost are recovered, once and in order', async () => {
  let level = 1;
  const broker = await startMosquitto();
  onTestFinished(() => broker.close());
  const folder = scratchFolder();
  const config = await levelSite(() => level, `web: false\nuplinks:\n  office: { type: mqtt, url: "${broker.url}" }`);
  // A subscriber with a lasting session, saved by a clean restart, shows what the broker alone would deliver.
  const lasting = { clientId: 'lasting', reconnectPeriod: 0 };
  await broker.subscribe('picket/+/events', lasting);
  await broker.restart();
  const witness = await broker.subscribe('picket/+/events', { reconnectPeriod: 0 });
  const alarms = (events) => events.filter(({ type }) => type.startsWith('alarm.'));
  const moveLevel = async (to) => {
    const before = alarms(witness.json('events')).length;
    level = to;
    await until(() => alarms(witness.json('events')).length > before);
  };
  const state = join(folder, 'events.json');
  const follow = () => startPicket(['fleet', 'events', '--url', broker.url, '--json', '--state', state]);

  const first = follow();
  await until(() => first.stderr.includes('Following'));
  startPicket(['run', '-c', config]);
  await moveLevel(5);
  await until(() => alarms(parseLines(first.stdout)).length === 1);
  first.kill('SIGTERM');
  expect((await first.exited).code).toBe(0);

  await moveLevel(1);
  await moveLevel(5);
  await until(async () => {
    const { stdout } = await picket(['status', '-c', config, '--json']);
    return JSON.parse(stdout).uplinks[0].backlog === 0;
  });
  await broker.stop('SIGKILL');
  await broker.start();
  const afterCrash = await broker.subscribe('picket/+/events', lasting);

  // Nothing more happens at the site, so only its status can reveal the loss.
  const second = follow();
  await until(() => alarms(parseLines(second.stdout)).length === 2);
  expect(alarms(afterCrash.json('events'))).toEqual([]);
  level = 1;
  await until(() => alarms(parseLines(second.stdout)).length === 3);
  const journal = parseLines((await picket(['events', '-c', config, '--json'])).stdout);
  await until(() => parseLines(first.stdout + second.stdout).length >= journal.length);
  expect(parseLines(first.stdout + second.stdout)).toEqual(journal);
  await until(() => readFileSync(state, 'utf8').includes(`"seq":${journal.length},`));

  const past = await picket(['fleet', 'events', '--url', broker.url, '--json', '--last', '3']);
  expect(parseLines(past.stdout)).toEqual(journal.slice(-3));
});

test('a file that is not a saved place is refused and left alone', async () => {
  const broker = await startMosquitto();
  onTestFinished(() => broker.close());
  const state = join(scratchFolder(), 'picket.yaml');
  writeFileSync(state, 'gateway: { id: a }\n');
  const { code, stderr } = await picket(['fleet', 'events', '--url', broker.url, '--state', state]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('is not a state file')]);
  expect(readFileSync(state, 'utf8')).toBe('gateway: { id: a }\n');
});
