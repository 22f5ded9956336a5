import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { picket, scratchFolder, startPicket, until } from '../rigs/picket.ts';

test('the demo tells its story with no false alarm, even on a machine that stalls, and leaves nothing behind', async () => {
  const temporary = scratchFolder();
  const demo = startPicket(['demo'], { env: { TMPDIR: temporary } });
  await until(() => demo.stdout.includes(' m '));
  demo.kill('SIGSTOP');
  await sleep(2000);
  demo.kill('SIGCONT');

  const { code, stdout, stderr } = await demo.exited;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(
    /level .* m .*link drops.*block pump 1.*ALARM +level-shape.*link returns.*OFFICE.*(\d+) of \1/s,
  );
  // On a slow machine the story lasts long enough for the well's own monitor to find pump 1 too.
  expect(stdout.match(/ALARM.*/g).filter((line) => !/ALARM +well.*pump1/.test(line))).toHaveLength(1);
  expect(readdirSync(temporary)).toEqual([]);
});

test('Ctrl-C ends the demo cleanly', async () => {
  const temporary = scratchFolder();
  const demo = startPicket(['demo', 'pump-station'], { env: { TMPDIR: temporary } });
  await until(() => demo.stdout.includes('connected'));
  demo.kill('SIGINT');
  expect(await demo.exited).toMatchObject({ code: 0, stderr: '' });
  expect(readdirSync(temporary)).toEqual([]);
});

test('a misspelt site gets a suggestion', async () => {
  const outcome = await picket(['demo', 'pumpstation']);
  expect(outcome).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean "pump-station"?') });
});

test('the bridge demo raises one alarm, which names the cracked span', async () => {
  const { code, stdout, stderr } = await picket(['demo', 'bridge']);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(/°C .* µε.*link drops.*crack.*ALARM +girder: strain\.span2 .*link returns.*OFFICE.*1 of 1/s);
  expect(stdout.match(/ALARM/g)).toHaveLength(1);
});

test('the wind turbine demo is quiet through a curtailment, and both models find the ice', async () => {
  const { code, stdout, stderr } = await picket(['demo', 'wind-turbine']);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  const [before, after] = stdout.split('ice begins to build');
  expect(before).toContain('curtailed by the grid');
  expect(before).not.toContain('ALARM');
  expect(after.match(/(?<=ALARM +)\S+(?=:)/g).sort()).toEqual(['blades', 'power-curve']);
  expect(after).toMatch(/iced production.*link returns.*OFFICE.*(\d+) of \1/s);
});

test('the steam turbine demo finds lost efficiency, and warns before the limit and the trip', async () => {
  const { code, stdout, stderr } = await picket(['demo', 'steam-turbine']);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout.match(/(?<=ALARM +)\S+(?=:)/g)).toEqual(['efficiency', 'early-warning', 'high-vibration', 'trip']);
  expect(stdout).toMatch(/ALARM +efficiency: turbine\.efficiency.*link returns.*OFFICE.*(\d+) of \1/s);
});
