import { expect, test } from 'vitest';
import { loadConfig } from '../../../agent/config/config.ts';
import { startDeriver } from '../../../agent/derived/derived.ts';
import { QUALITY_NAMES } from '../../../drivers/frame.ts';
import { configFile, frameOf } from '../../rigs/agent-parts.ts';

const device = (every) => `{ bus: plc, every: ${every}, points: { v: { table: holding, address: 0 } } }`;
const load = (rest) =>
  loadConfig(
    configFile(`gateway: { id: g }
buses: { plc: { type: modbus-tcp, host: 127.0.0.1 } }
devices: { p1: ${device('1s')}, p2: ${device('1s')}, slow: ${device('10s')} }
${rest}`),
  );

/** Feeds `[time, device, value]`, and returns what `point` became: a value, or the name of a quality. */
function derive(definitions, point, polls, states) {
  const results = [];
  const deriver = startDeriver(load(definitions).derived, {
    states,
    onFrame({ points, values, quality }) {
      const index = points.findIndex(({ name }) => name === point);
      if (index >= 0) results.push(quality[index] ? QUALITY_NAMES[quality[index]] : values[index]);
    },
  });
  for (const [time, name, value] of polls) deriver.see(frameOf(name, [], time, [value]));
  deriver.stop();
  return results;
}

test('two pumps that change over between polls never seem to run together, even after a skipped poll', () => {
  const polls = [
    [5, 'p2', 0],
    [1005, 'p1', 1],
    [1009, 'p2', 0],
    [2005, 'p2', 1],
    [2009, 'p1', 0],
    [3005, 'p1', 1],
    [3009, 'p2', 0],
  ];
  expect(derive('derived: { both: p1.v and p2.v }', 'both', polls)).toEqual([0, 0, 0, 0]);
});

test("a result takes a missing input's quality, and a slow device's value does not stand in for ever", () => {
  const polls = [
    [0, 'slow', 2],
    [5, 'p1', 8],
    [1005, 'p1', 'timeout'],
    [2000, 'slow', 0],
    [2005, 'p1', 8],
    [60_000, 'p1', 8],
  ];
  expect(derive('derived: { r: p1.v / slow.v }', 'r', polls)).toEqual([4, 'timeout', 'invalid', 'stale']);
});

test('a derived point may use one that is defined after it', () => {
  expect(
    derive('derived: { b: derived.a + p1.v, a: 2 * p1.v }', 'b', [
      [0, 'p1', 1],
      [1000, 'p1', 5],
    ]),
  ).toEqual([3, 15]);
});

test('a total carries on after a restart, with what was counted meanwhile', () => {
  const saved = new Map();
  const states = {
    load: (name) => saved.get(name),
    save: (name, state) => saved.set(name, structuredClone(state)).size,
  };
  derive(
    'derived: { t: total(p1.v) }',
    't',
    [
      [0, 'p1', 10],
      [1000, 'p1', 12],
    ],
    states,
  );
  expect(derive('derived: { t: total(p1.v) }', 't', [[90_000, 'p1', 17]], states)).toEqual([7]);
});

test("a monitor's when may be an expression", () => {
  const monitor = 'monitors: { m: { kind: limit, inputs: [p1.v], above: 1, when: p1.v and not p2.v } }';
  expect(load(monitor).monitors[0].when).toBe('derived.m-when');
  expect(
    derive(monitor, 'm-when', [
      [0, 'p1', 1],
      [1, 'p2', 0],
    ]),
  ).toEqual([1]);
});

test.each([
  ['derived: { a: derived.b + 1, b: derived.a + p1.v }', ':4: derived.b is computed from itself'],
  ['derived: { a: 1 + 2 }', 'uses no point'],
  ['derived: { a: p1.v == "on" }', 'does not have under "states"'],
])('%s is a mistake', (text, message) => expect(() => load(text)).toThrow(message));
