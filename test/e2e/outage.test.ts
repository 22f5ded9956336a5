import { expect, onTestFinished, test } from 'vitest';
import { levelSite } from '../rigs/level-site.ts';
import { startMosquitto } from '../rigs/mosquitto.ts';
import { jsonLines, startPicket, until } from '../rigs/picket.ts';

test('events outlive a dead broker and a killed agent, with no gap and no alarm raised twice', async () => {
  let level = 1;
  let polls = 0;
  const readLevel = () => {
    polls++;
    return level;
  };
  const broker = await startMosquitto();
  onTestFinished(() => broker.close());
  const office = await broker.subscribe();

  const config = await levelSite(readLevel, `uplinks:\n  office: { type: mqtt, url: "${broker.url}" }`);
  const journal = () => jsonLines(['events', '-c', config, '--json']);
  const alarmTypes = (events) => events.map(({ type }) => type).filter((type) => type.startsWith('alarm.'));
  let changes = 0;
  const moveLevel = async (to) => {
    level = to;
    changes++;
    await until(async () => alarmTypes(await journal()).length >= changes);
  };

  const first = startPicket(['run', '-c', config]);
  await moveLevel(5);
  await until(() => alarmTypes(office.json('events')).length > 0);
  await broker.stop();
  await moveLevel(1);
  await moveLevel(5);
  first.kill('SIGKILL');
  await first.exited;

  const second = startPicket(['run', '-c', config]);
  const pollsAtRestart = polls;
  await until(() => polls > pollsAtRestart + 20);
  await moveLevel(1);
  await moveLevel(5);

  await broker.start();
  const events = await journal();
  await until(() => office.json('events').some(({ id }) => id === events.at(-1).id));
  const withoutRepeats = [...new Map(office.json('events').map((event) => [event.id, event])).values()];
  expect(withoutRepeats).toEqual(events);
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
  expect(alarmTypes(events)).toEqual(['raised', 'cleared', 'raised', 'cleared', 'raised'].map((to) => `alarm.${to}`));
  const episodes = events.flatMap(({ alarm }) => alarm ?? []);
  expect(episodes[3]).toBe(episodes[2]);
  expect(office.json('status').at(-1)).toMatchObject({ online: true, alarms: [{ alarm: episodes[4] }] });

  second.kill('SIGTERM');
  expect((await second.exited).code).toBe(0);
});
