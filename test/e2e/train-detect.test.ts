import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { seededRandom } from '../../foundation/random.ts';
import { picket, scratchFolder, startProgram } from '../rigs/picket.ts';

const START = Date.UTC(2024, 2, 1);
const timeOf = (row: number) => new Date(START + row * 900_000).toISOString();

/** A daily wave at 15 minutes. `edit` gives a row's cells from its level. */
function csv(header: string, rows: number, edit: (level: number, row: number) => unknown[] = (level) => [level]) {
  const random = seededRandom(1);
  const lines = Array.from({ length: rows }, (_, row) => {
    const level = 2 + 0.3 * Math.sin((row * Math.PI) / 48) + 0.01 * random.normal();
    return [timeOf(row), ...edit(Number(level.toFixed(4)), row)].join(',');
  });
  return `time,${header}\n${lines.join('\n')}\n`;
}

function desk(files: Record<string, string>) {
  const cwd = scratchFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  return {
    cwd,
    run: (command: string, env = {}) => picket(command.split(' '), { cwd, env }),
    read: (name: string) => readFileSync(join(cwd, name), 'utf8'),
  };
}

const withFault = (level: number, row: number) => (row >= 700 && row < 720 ? 0 : level);
const TRAIN = 'train normal.csv --kind sensor-check --out well.model';

test('a model trained on normal history alarms on a dropout, using no later row', async () => {
  const faulty = (rows: number) => csv('LEVEL', rows, (level, row) => [withFault(level, row)]);
  const { run, read } = desk({ 'normal.csv': csv('level', 2000), 'new.csv': faulty(1000), 'cut.csv': faulty(705) });
  expect(await run(TRAIN)).toMatchObject({ code: 0, stdout: expect.stringContaining('sensor-check on level') });
  const { code, stdout } = await run('detect new.csv --model well.model --scores scores.csv');
  expect(code).toBe(0);
  expect(stdout).toMatch(/Z raised +LEVEL .*\n.*Z cleared .*\n1 alarm in 1000 rows/);

  const [header, ...rows] = read('scores.csv')
    .trimEnd()
    .split('\n')
    .map((line) => line.split(','));
  expect(header).toEqual(['time', 'score', 'alarm']);
  expect(rows.map(([time]) => time)).toEqual(rows.map((_, row) => timeOf(row)));
  expect([690, 710, 990].map((row) => rows[row][2])).toEqual(['0', '1', '0']);

  await run('detect cut.csv --model well.model --scores cut-scores.csv');
  expect(read('scores.csv').startsWith(read('cut-scores.csv'))).toBe(true);
});

test('labelled rows and stopped rows leave no trace in the model', async () => {
  const history = (junk: number) =>
    csv('level,fault,pump', 2000, (level, row) => {
      const isFaulty = row % 500 > 490;
      const isStopped = row % 300 > 280;
      return [isFaulty || isStopped ? junk : level, isFaulty ? 1 : '', isStopped ? 'OFF' : 'ON'];
    });
  const { run, read } = desk({ 'a.csv': history(50), 'b.csv': history(-7) });
  for (const name of ['a', 'b'])
    await run(`train ${name}.csv --kind sensor-check --label fault --when pump --out ${name}.model`);
  expect(read('a.model')).toContain('"inputs":["level"]');
  expect(read('a.model')).toBe(read('b.model'));
  // Of the four faults, the third falls while the pump is stopped.
  expect((await run('detect a.csv --model a.model')).stdout).toContain('3 alarms');
});

test("columns are matched where there is no doubt, and otherwise it is the user's choice", async () => {
  const pair = (header: string) => csv(header, 1000, (level, row) => [withFault(level, row), level]);
  const { run } = desk({
    'normal.csv': csv('level', 2000),
    'one.csv': pair('well.level,well.flow'),
    'two.csv': pair('a.level,b.level'),
    'none.csv': pair('depth,flow'),
  });
  await run(TRAIN);
  const detect = (rest: string) => run(`detect --model well.model ${rest}`);
  expect(await detect('one.csv')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('"well.level" is used as "level"'),
  });
  expect(await detect('two.csv')).toMatchObject({ code: 2, stderr: expect.stringContaining('a.level or b.level') });
  expect(await detect('none.csv')).toMatchObject({ code: 2, stderr: expect.stringContaining('no column "level"') });
  expect((await detect('two.csv --columns a.level')).stdout).toContain('1 alarm ');
  expect((await detect('two.csv --columns b.level')).stdout).toContain('0 alarms');
  expect((await detect('two.csv --columns a.level,b.level')).code).toBe(2);
});

test("a configured monitor replays with its units, whatever the machine's zone", async () => {
  const { run } = desk({
    'picket.yaml': `
gateway: { id: g, dataDir: data }
buses: { plc: { type: modbus-tcp, host: 127.0.0.1 } }
devices: { well: { bus: plc, unitId: 1, every: 15m, points: { level: { table: holding, address: 0, unit: m } } } }
monitors: { low: { kind: limit, inputs: [well.level], below: 1 } }`,
    'log.csv': csv('well.level', 1000, (level, row) => [withFault(level, row)]).replaceAll('Z', ''),
  });
  const { stdout } = await run('detect log.csv -c picket.yaml --monitor low', { TZ: 'America/New_York' });
  expect(stdout).toContain(`${timeOf(700)} raised  well.level is 0 m`);
  expect(await run('detect log.csv --monitor lo')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean "low"'),
  });
});

test('a refused command loses no file and leaves none behind', async () => {
  const { run, read, cwd } = desk({ 'normal.csv': csv('level', 2000), 'short.csv': csv('level', 3) });
  await run(TRAIN);
  symlinkSync('normal.csv', join(cwd, 'link.csv'));
  const snapshot = () => readdirSync(cwd).map((name) => [name, read(name)]);
  const before = snapshot();
  for (const command of [
    'train normal.csv --kind sensor-check --out link.csv',
    'train short.csv --kind sensor-check --out well.model',
    `${TRAIN} --set nonsense=1`,
    'detect normal.csv --model well.model --scores ./well.model',
    'detect normal.csv --model well.model --scores nowhere/scores.csv',
    'detect normal.csv --model well.model --report link.csv',
    'detect normal.csv --model well.model --report out --scores ./out',
    'evaluate normal.csv --model well.model --label fault',
    'evaluate normal.csv --model well.model --label level',
    `${TRAIN} --false-alarms 0`,
    'model show normal.csv',
    'detect absent.csv --model well.model',
    'detect normal.csv --model normal.csv',
  ]) {
    const { code, stderr } = await run(command);
    expect(code, command).toBe(2);
    expect(stderr).not.toContain('    at ');
  }
  expect(snapshot()).toEqual(before);
});

test('train chooses by itself, and prints a monitor that a configuration accepts', async () => {
  const { run, cwd } = desk({ 'normal.csv': csv('well.level', 2000) });
  const { stdout } = await run('train normal.csv --false-alarms 2 --out well.model');
  expect(stdout).toContain('set for 2 false alarms a month');
  writeFileSync(
    join(cwd, 'picket.yaml'),
    `gateway: { id: g, dataDir: data }
buses: { plc: { type: modbus-tcp, host: 127.0.0.1 } }
devices: { well: { bus: plc, unitId: 1, every: 15m, points: { level: { table: holding, address: 0 } } } }
${stdout.slice(stdout.indexOf('monitors:'))}`,
  );
  expect((await run('detect normal.csv --monitor well')).code).toBe(0);
  expect((await run('model show well.model')).stdout).toMatch(/well\.level +median 2/);
  expect(JSON.parse((await run('model show well.model --json')).stdout)).toMatchObject({
    kind: 'auto',
    training: { falseAlarmsPerMonth: 2, firstTime: timeOf(0) },
  });
});

test('evaluate counts caught, missed and false alarms for each file and pooled', async () => {
  const labelled = (from: number) =>
    csv('level,fault', 1000, (level, row) => [withFault(level, row), row >= from && row < from + 20 ? 1 : '']);
  const { run } = desk({ 'normal.csv': csv('level', 2000), 'hit.csv': labelled(700), 'miss.csv': labelled(300) });
  await run(TRAIN);
  const command = 'evaluate hit.csv miss.csv --model well.model --label fault';
  expect(JSON.parse((await run(`${command} --json`)).stdout)).toMatchObject({
    files: [
      { caught: 1, falseAlarms: 0, recall: 1 },
      { caught: 0, falseAlarms: 1, f1: 0 },
    ],
    pooled: { faults: 2, caught: 1, falseAlarms: 1, recall: 0.5 },
  });
  expect((await run(command)).stdout).toMatch(/Pooled +1 of 2 /);
});

test("a column in another unit is refused, unless it has the model's own name", async () => {
  const feet = (header: string) => csv(header, 1000, (level) => [level * 3.281]);
  const { run } = desk({ 'normal.csv': csv('level', 2000), 'ft.csv': feet('level [ft]'), 'same.csv': feet('level') });
  await run(TRAIN);
  const stderr = expect.stringContaining('ft for m');
  expect(await run('detect ft.csv --model well.model')).toMatchObject({ code: 2, stderr });
  expect(await run('detect same.csv --model well.model')).toMatchObject({ code: 0, stderr });
});

test('icing takes only the columns that it reads, unless --columns names more', async () => {
  const turbine = (level: number) => [4 * level, 500 * level, -5];
  // The oil is read once a day, which would otherwise be the model's interval.
  const wide = csv('oil,wind,power,temperature', 300, (level, row) => [row % 96 ? '' : row, ...turbine(level)]);
  const { run } = desk({ 'wide.csv': wide, 'narrow.csv': csv('wind,power,temperature', 300, turbine) });
  const icing = '--kind icing --set curve=[[3,0],[6,750],[9,1125],[12,1500]] --out ice.model';
  expect((await run(`train wide.csv narrow.csv ${icing}`)).stdout).toContain(
    'icing on wind, power, temperature, from 600 rows at one every 15 min',
  );
  expect(await run('detect narrow.csv --model ice.model')).toMatchObject({ code: 0 });
  const named = await run(`train wide.csv --columns wind,power,temperature,oil ${icing}`);
  expect(named.stdout).toContain('icing on wind, power, temperature, oil');
});

test('a label that another device writes on rows of its own stands until its next value', async () => {
  const late = (row: number) => new Date(START + row * 900_000 + 40).toISOString();
  const marks = Array.from({ length: 2000 }, (_, row) => `${late(row)},,${Number(row >= 699 && row < 719)}\n`);
  const { run } = desk({
    'normal.csv': csv('level,fault', 2000, (level, row) => [withFault(level, row), '']) + marks.join(''),
  });
  await run(`${TRAIN} --label fault`);
  expect(JSON.parse((await run('model show well.model --json')).stdout).training.rows).toBe(1980);
  const { pooled } = JSON.parse((await run('evaluate normal.csv --model well.model --label fault --json')).stdout);
  expect(pooled).toMatchObject({ faults: 1, caught: 1 });
});

test('an output is refused at once if it is the power curve, or lies under a file', async () => {
  const { run } = desk({ 'normal.csv': csv('level', 10), 'curve.csv': '3,0\n7.5,900\n13,2000\n' });
  const overCurve = await run('train normal.csv --kind icing --set curve=curve.csv --out curve.csv');
  expect(overCurve).toMatchObject({ code: 2, stderr: expect.stringContaining('would overwrite') });
  const underFile = await run('train normal.csv --out curve.csv/well.model');
  expect(underFile).toMatchObject({ code: 2, stderr: expect.stringContaining('cannot be written') });
});

test('an output that the shell has opened is added to, not replaced', async () => {
  const list = 'Name,Register,Type\nlevel,40001,uint16\n';
  const { cwd, read } = desk({ 'normal.csv': csv('level', 2000), 'list.csv': list, log: 'earlier\n' });
  const script = `set -e
    "$0" train normal.csv --kind sensor-check --out /dev/stdout > well.model
    "$0" detect normal.csv --model well.model --scores /dev/stdout >> log
    "$0" detect normal.csv --model well.model --scores /dev/fd/3 --report /dev/stderr 3>> log 2>> log
    "$0" profile import list.csv --base 40001 --out /dev/stdout --force >> log`;
  expect(await startProgram('sh', ['-c', script, inject('executable') as string], { cwd }).exited).toMatchObject({
    code: 0,
  });
  expect(read('log')).toMatch(/^earlier\ntime,score,alarm\n.* in 2000 rows.*\ntime,score,alarm\n.*<html.*points:/s);
});
