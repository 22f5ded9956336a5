import { expect, test } from 'vitest';
import { reusing } from '../../../agent/web/reuse.ts';

function routeCosting(cost: number) {
  const world = { time: 0, version: 0, made: 0 };
  const make = () => {
    world.time += cost;
    return { type: 'text/plain', body: String(++world.made) };
  };
  const route = reusing(
    make,
    () => world.version,
    () => world.time,
  );
  return { world, ask: () => String((route() as { body: Buffer }).body) };
}

test('a costly answer is shared for a quarter of a second at most', () => {
  const { world, ask } = routeCosting(100);
  expect([ask(), ask()]).toEqual(['1', '1']);
  world.time = 250;
  expect(ask()).toBe('2');
});

test('an answer is made anew after an event, such as an acknowledgement', () => {
  const { world, ask } = routeCosting(100);
  ask();
  world.version++;
  expect(ask()).toBe('2');
});

test('a cheap answer is hardly kept', () => {
  const { world, ask } = routeCosting(0.1);
  ask();
  world.time += 5;
  expect(ask()).toBe('2');
});
