import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { seededRandom } from '../../foundation/random.ts';
import { levelSite } from '../rigs/level-site.ts';
import { picket, startPicket, until } from '../rigs/picket.ts';

test('a monitor learns across a restart, alarms, replays, and relearns', { timeout: 150_000 }, async () => {
  const random = seededRandom(1);
  let usual = 1000;
  const monitor = '  shape: { kind: auto, inputs: [radar.level], learn: 5s, falseAlarmsPerMonth: 0.5 }';
  const cwd = dirname(await levelSite(() => Math.round(usual + 10 * random.normal()), monitor));
  const run = async (command: string) => {
    const { code, stdout, stderr } = await picket(command.split(' '), { cwd });
    expect(code, stderr).toBe(0);
    return stdout;
  };
  const health = async () => {
    const { stdout } = await picket(['status', '--json'], { cwd });
    return JSON.parse(stdout || '{}').monitors?.find(({ name }) => name === 'shape') ?? {};
  };
  const reaches = (state: string) => until(async () => (await health()).state === state, { timeout: 90_000 });
  expect(await run('check')).toContain("The site's total is 0.5 false alarms a month");

  const first = startPicket(['run'], { cwd });
  await until(async () => (await health()).progress > 0);
  first.kill('SIGTERM');
  expect((await first.exited).code).toBe(0);
  startPicket(['run'], { cwd });
  await reaches('watching');
  await until(async () => (await health()).score !== undefined);
  usual = 30_000;
  await reaches('in alarm');
  expect(await run('events --json')).toMatch(/"model.trained".*shape has learnt a model/);

  expect(await run('model show data/models/shape.model')).toContain('radar.level');
  writeFileSync(join(cwd, 'export.csv'), await run('export'));
  const replayed = await run('detect export.csv -c picket.yaml --monitor shape --scores scores.csv');
  expect(replayed).toMatch(/raised +radar.level/);

  expect(await run('relearn shape')).toContain('previous model is kept');
  expect((await health()).trained).toBeUndefined();
  expect(await run('model show data/models/shape.previous.model')).toContain('radar.level');
});
