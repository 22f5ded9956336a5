import { describe, expect, test } from 'vitest';
import { seededRandom } from '../../../foundation/random.ts';
import { createPipeline } from '../../../models/pipeline/pipeline.ts';
import { EVERY, healthy, replay, trained } from '../signals.ts';

const START = 200;
const faulty = (rows, change, seed = 2) =>
  healthy(400, seed).map((value, row, all) =>
    row >= START && row < START + rows ? change(value, row - START, all[START - 1]) : value,
  );

/** The first alarm's raise and its clearing. */
function episode(model, values) {
  const pipeline = createPipeline(model);
  const changes = [];
  for (let row = 0; row < values[0].length; row++) {
    const wasInAlarm = pipeline.inAlarm;
    const readings = values.map((column) => column[row]);
    pipeline.push(row * EVERY, readings, NaN);
    if (pipeline.inAlarm === wasInAlarm) continue;
    changes.push({ began: row - pipeline.faultyRows, ...pipeline.explain(model.inputs.map((name) => ({ name }))) });
  }
  return { raised: changes[0], cleared: changes[1] };
}

describe.each(['auto', 'sensor-check', 'discord'])('%s', (kind) => {
  const model = trained(kind, [healthy(960)]);

  test.each([
    ['dropout', 'dropout', faulty(40, () => 0)],
    ['dropout', 'spike or step', faulty(40, () => 10)],
    ['spike', 'spike or step', faulty(1, (value) => value + 3)],
    ['spike', 'spike or step', faulty(2, (value) => value + 3)],
    ['step', 'spike or step', faulty(200, (value) => value + 3)],
  ])('a %s of the sensor is raised as "%s", and cleared by its name', (name, atFirst, values) => {
    const { raised, cleared } = episode(model, [values]);
    expect(raised.message).toContain(`sensor fault (${atFirst})`);
    expect(raised.began).toBe(START);
    expect(cleared.fault).toEqual({ name, origin: 'sensor' });
    expect(cleared.message).toContain(`after a sensor fault (${name})`);
  });

  test('a storm that gathers speed is a runaway of the process', () => {
    const storm = faulty(200, (value, row) => value + 12 / (1 + Math.exp((14 - row) / 2)));
    const { raised, cleared } = episode(model, [storm]);
    expect(raised.fault).toEqual({ name: 'runaway', origin: 'process' });
    expect((cleared ?? raised).fault.origin).toBe('process');
  });
});

describe.each(['auto', 'sensor-check'])('%s', (kind) => {
  const single = trained(kind, [healthy(960)]);
  const pair = trained(kind, [healthy(960), healthy(960, 5)]);

  test('a frozen sensor is dated from its first repeat, and keeps its name when it leaps back', () => {
    const { raised, cleared } = episode(single, [faulty(40, (_value, _row, last) => last)]);
    expect(raised).toMatchObject({ began: START, fault: { name: 'frozen', origin: 'sensor' } });
    expect(cleared.fault).toEqual(raised.fault);
  });

  test('a missing input is a dropout', () => {
    const { raised } = episode(pair, [healthy(400, 3), faulty(100, () => NaN)]);
    expect(raised).toMatchObject({ blame: [1], fault: { name: 'dropout', origin: 'sensor' } });
  });

  test('two instruments that go to a rail together are still at fault', () => {
    const railed = (seed) => faulty(40, () => -10, seed);
    expect(episode(pair, [railed(2), railed(3)]).cleared.fault).toEqual({ name: 'dropout', origin: 'sensor' });
  });

  test('a step that two instruments see is the process', () => {
    const stepped = (seed) => faulty(200, (value) => value + 3, seed);
    expect(episode(pair, [stepped(2), stepped(3)]).raised.fault).toEqual({ name: 'step', origin: 'process' });
    expect(episode(pair, [stepped(2), healthy(400, 3)]).raised.fault).toEqual({ name: 'step', origin: 'sensor' });
  });
});

test('a detector that names nothing reports an unusual shape of the process', () => {
  const { raised } = episode(trained('one-class-svm', [healthy(960)]), [faulty(40, (value) => value + 3)]);
  expect(raised.fault).toEqual({ name: 'unusual shape', origin: 'process' });
});

test('a runaway beyond doubt stands while the signal still climbs, however slowly', () => {
  const slowing = faulty(200, (_value, row, last) => last + 0.25 * Math.min(row, 8) + 0.01 * Math.min(row, 60));
  const { alarms } = replay(trained('auto', [healthy(960)]), [slowing]);
  expect(alarms.slice(START + 8, START + 60)).not.toContain(false);
});

test('a process fault is not named frozen because a coarse meter dwelt on one value during it', () => {
  const steady = (rows, seed) => {
    const random = seededRandom(seed);
    return Float64Array.from({ length: rows }, () => 32 + 0.2 * random.normal());
  };
  const throttled = steady(800, 2).map((value, row) => {
    if (row < START || row >= START + 200) return value;
    return row >= START + 20 && row < START + 30 ? 31 : value - 1;
  });
  const { cleared } = episode(trained('auto', [steady(960, 1)]), [throttled]);
  expect(cleared.fault).toEqual({ name: 'step', origin: 'process' });
});
