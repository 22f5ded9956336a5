import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EVERY, healthy } from '../models/signals.ts';
import { picket, scratchFolder } from '../rigs/picket.ts';

const timeOf = (row) => new Date(Date.UTC(2024, 2, 1) + row * EVERY).toISOString();
const isFault = (row) => row >= 400 && row < 440;

/** The labelled file has a spike that is no fault, and a fault of 40 rows. */
async function desk(kind) {
  const cwd = scratchFolder();
  const write = (name, header, values, cells) =>
    writeFileSync(
      join(cwd, name),
      [header, ...Array.from(values, (value, row) => [timeOf(row), ...cells(value, row)].join())].join('\n'),
    );
  write('normal.csv', 'time,level', healthy(1500, 1), (value) => [value]);
  write('new.csv', 'time,level,fault', healthy(700, 2), (value, row) => [
    value + (row === 100 || isFault(row) ? 5 : 0),
    Number(isFault(row)),
  ]);
  const run = (command) => picket(command.split(' '), { cwd });
  await run(`train normal.csv --kind ${kind} --out a.model`);
  const evaluate = (options) => run(`evaluate new.csv --model a.model --label fault ${options}`);
  return { evaluate, json: async (options) => JSON.parse((await evaluate(`${options} --json`.trim())).stdout) };
}

test('a sweep of tau trades false alarms for delay', async () => {
  const { evaluate, json } = await desk('one-class-svm');
  const { sweep } = await json('--sweep tau=0.25:1:0.25 --set vote=1h');
  expect(sweep.map(({ tau, falseAlarms, medianDelayMs }) => [tau, falseAlarms, medianDelayMs / EVERY])).toEqual([
    [0.25, 1, 0],
    [0.5, 0, 1],
    [0.75, 0, 2],
    [1, 0, 3],
  ]);
  const { stdout, stderr } = await evaluate('--sweep tau');
  expect(stdout).toMatch(/^ *tau +Caught +Delay .*Precision +Recall +F1 +Healthy in alarm\n *0.1 +1 of 1/);
  expect(stderr).toContain('does not vote');
});

test("a sweep holds the plain result at the model's own threshold", async () => {
  const { json } = await desk('auto');
  const { sweep } = await json('--sweep threshold');
  expect(sweep[2]).toMatchObject((await json('')).pooled);
});

test.each(['discord', 'symbolic-hmm'])(
  'a sweep of the window of %s asks for training data, and uses it',
  async (kind) => {
    const { evaluate, json } = await desk(kind);
    expect(await evaluate('--sweep window')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--train FILE'),
    });
    const { sweep } = await json('--sweep window=8,8h --train normal.csv');
    expect(sweep).toMatchObject([8, 32].map((rows) => ({ windowMs: rows * EVERY, caught: 1 })));
    expect(sweep[0].falsePositives).not.toBe(sweep[1].falsePositives);
  },
);

test('a mistyped sweep is explained', async () => {
  const { evaluate } = await desk('auto');
  const mistakes = {
    'treshold=1': 'Did you mean',
    'tau=2': 'up to 1',
    'threshold=3:1': 'rising',
    'threshold=1:9:0.001': 'at most 200',
  };
  for (const [typed, message] of Object.entries(mistakes)) {
    expect(await evaluate(`--sweep ${typed}`)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
});
