import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../rigs/picket.ts';
import { read } from './files.ts';

const [A, B] = ['2024-03-05T10:00:00.000Z', '2024-03-05T10:10:00.000Z'];
const READINGS = [
  [A, 'level', 1.5],
  [A, 'flow', 20],
  [B, 'level', 2.5],
  [B, 'flow', 30],
] as const;
const table = (header: string, row: (time: string, tag: string, value: number, at: number) => unknown[]) =>
  [header, ...READINGS.map(([time, tag, value], at) => row(time, tag, value, at).join(','))].join('\n');
const graded = (codes: unknown[]) =>
  table('time,tag,value,quality', (time, tag, value, at) => [time, tag, value, codes[at]]);

test.each([
  ['time, tag and value', table('time,tag,value', (time, tag, value) => [time, tag, value])],
  ['another order, with units', table('Value,Unit,TagName,DateTime', (time, tag, value) => [value, 'm', tag, time])],
  ['unusual names', table('Zeit,Was,Zahl', (time, tag, value) => [time, tag, value])],
  ['WinCC', table('VarName,TimeString,VarValue,Validity,Time_ms', (time, tag, value) => [tag, time, value, 1, 45e9])],
  ['no header', table('', (time, tag, value) => [tag, time, value])],
  [
    'Wonderware',
    table('DateTime,TagName,Value,vValue,Quality,OPCQuality', (time, tag, value) => [time, tag, value, value, 0, 192]),
  ],
  [
    'Ignition',
    table('tagpath,intvalue,floatvalue,dataintegrity,t_stamp', (time, tag, value) => [
      tag,
      ...(tag === 'flow' ? [value, 'NULL'] : ['NULL', value]),
      192,
      Date.parse(time),
    ]),
  ],
])('a long table gives a column for each tag: %s', async (_, file) => {
  expect(await read(file)).toMatchObject({
    columns: ['level', 'flow'],
    times: [A, B],
    values: [
      [1.5, 2.5],
      [20, 30],
    ],
  });
});

test.each([
  [['Good', 'Good', 'Bad', 'good']],
  [[192, 192, 0, 216]],
  [['', '', 'Questionable', '']],
  [['', '', 'E', '']],
])('a value that the historian doubts is missing: %j', async (codes) => {
  expect((await read(graded(codes))).values).toEqual([
    [1.5, Number.NaN],
    [20, 30],
  ]);
});

test('quality codes that could mean either are asked about', async () => {
  await expect(read(graded([0, 0, 1, 0]))).rejects.toThrow('--good');
  expect((await read(graded([0, 0, 1, 0]), { good: ['0'] })).values[0]).toEqual([1.5, Number.NaN]);
});

test('a tag that changes its unit is refused', async () => {
  const file = table('time,tag,value,unit', (time, tag, value) => [time, tag, value, time === A ? 'm' : 'ft']);
  await expect(read(file)).rejects.toThrow(':4: "level" changes its unit');
});

test('the same tag on two devices makes two columns', async () => {
  const file = table('time,device,point,value', (time, tag, value) => [
    time,
    tag === 'flow' ? 'p2' : 'p1',
    'amps',
    value,
  ]);
  expect((await read(file)).columns).toEqual(['p1.amps', 'p2.amps']);
});

test.each([
  ['device', '1', '2', ['1.amps', '2.amps']],
  ['pump', '0', '1', ['amps']],
  ['site,device', 'north,p1', 'north,p2', ['p1.amps', 'p2.amps']],
  ['device_name,device_id', 'p1,17', 'p2,18', ['p1.amps', 'p2.amps']],
])('a column %s that tells machines apart goes before the tag', async (header, one, other, columns) => {
  const file = `time,${header},tag,value\n${A},${one},amps,10\n${B},${other},amps,50`;
  expect((await read(file)).columns).toEqual(columns);
});

test('the same device at two sites makes two columns', async () => {
  const rows = ['north,p1', 'north,p2', 'south,p1'].map((owner) => `${A},${owner},amps,1`);
  const { columns } = await read(['time,site,device,tag,value', ...rows].join('\n'));
  expect(columns).toEqual(['north.p1.amps', 'north.p2.amps', 'south.p1.amps']);
});

test('rows with neither value nor quality do not make the only code a bad one', async () => {
  const file = table('time,tag,value,quality', (time, tag, value, at) => [
    time,
    tag,
    ...(at ? ['', ''] : [value, 'A']),
  ]);
  expect((await read(file)).values).toEqual([[1.5, Number.NaN]]);
});

test('a wide table with a column of words stays wide', async () => {
  expect((await read(`time,value,state\n${A},1,idle\n${B},2,busy`)).columns).toEqual(['value']);
  expect((await read(`time,sensor,level\n${A},1a,1\n${B},1a,2`)).columns).toEqual(['level']);
});

const logged = (header: string, row: (word: string, at: number) => unknown[], words: string) =>
  [header, ...words.split(' ').map((word, at) => [1.7e9 + 60 * at, ...row(word, at)])].join('\n');

test.each([
  ['Idle Idle Pumping Pumping Idle', ['level']],
  ['Idle Pumping Idle Pumping', ['level']],
  [`${'Idle '.repeat(20)} Pumping`, ['level']],
  [`${'Standby '.repeat(1100)}Pumping`, ['level']],
  ['Aus Aus Aus Ein Ein Ein Aus', ['level']],
  ['North South North South', ['North', 'South']],
  ['P1 P1 P1 P2 P2 P2', ['P1', 'P2']],
])("words under a machine's name are its states, or else the machines: %#", async (words, columns) => {
  expect((await read(logged('time,level,pump', (word, at) => [at, word], words))).columns).toEqual(columns);
});

test('--tag decides between a wide table and a long one', async () => {
  const columnsOf = async (words: string, tag: string) =>
    (
      await read(
        logged('time,pump,level', (word, at) => [word, at], words),
        { tag },
      )
    ).columns;
  expect(await columnsOf('P1 P2', 'none')).toEqual(['level']);
  expect(await columnsOf('Idle Pumping', 'pump')).toEqual(['Idle', 'Pumping']);
});

test('machines that are listed one after the other stay apart', async () => {
  const rows = ['North', 'South'].flatMap((pump) => [0, 1, 2].map((step) => `${1.7e9 + step},${step},${pump}`));
  expect((await read(['time,amps,pump', ...rows].join('\n'))).columns).toEqual(['North', 'South']);
});

test.each([
  ['station', [1, 2, 1, 2]],
  ['pump', ['Idle', 'Idle', 'Pumping', 'Pumping']],
])('tags that are distinct keep their names beside a column %s', async (name, cells) => {
  const file = table(`time,${name},tag,value`, (_, tag, value, at) => [1.7e9 + at, cells[at], tag, value]);
  expect((await read(file)).columns).toEqual(['level', 'flow']);
});

test('the only code of the only graded tag is good', async () => {
  expect((await read(`${graded(['A', '', 'A', ''])}\n${A},amps,7,`)).values[0]).toEqual([1.5, 2.5]);
});

test('each tag passes through the repeated autumn hour by itself', async () => {
  const rows = [1, 2].flatMap((value) => ['a', 'b'].map((tag) => `2024-10-27 02:30,${tag},${value}`));
  expect(await read(['time,tag,value', ...rows].join('\n'), { timezone: 'Europe/Oslo' })).toMatchObject({
    times: ['2024-10-27T00:30:00.000Z', '2024-10-27T01:30:00.000Z'],
    values: [
      [1, 2],
      [1, 2],
    ],
  });
});

test('every reading lands under its tag and time, in whatever order the rows come', async () => {
  const folder = scratchFolder();
  const reading = fc.tuple(fc.nat(9), fc.constantFrom('LT-101', 'FT-7', 'amps'), fc.nat(1e6));
  const readings = fc.uniqueArray(reading, { minLength: 1, selector: ([step, tag]) => step + tag });
  const timeOf = (step: number) => new Date(Date.parse(A) + step * 1000).toISOString();
  const property = fc.asyncProperty(readings, async (written) => {
    const lines = written.map(([step, tag, value]) => [timeOf(step), tag, value].join(','));
    const { columns, times, values } = await read(['time,tag,value', ...lines].join('\n'), {}, folder);
    for (const [step, tag, value] of written)
      expect(values[columns.indexOf(tag)][times.indexOf(timeOf(step))]).toBe(value);
    expect(values.flat().filter(Number.isFinite)).toHaveLength(written.length);
  });
  await fc.assert(property, { seed: 1 });
});
