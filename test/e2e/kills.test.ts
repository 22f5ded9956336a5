import { expect, inject, test } from 'vitest';
import { killRepeatedly } from '../../scripts/bench/kills.ts';

test('kills at random moments lose no event and leave the database whole', { timeout: 120_000 }, async () => {
  const { events, ...faults } = await killRepeatedly(inject('executable'), 10);
  expect(events).toBeGreaterThan(0);
  expect(faults).toEqual({ integrity: 'ok', undelivered: 0, heardButNotStored: 0, gaps: 0, outOfTurn: 0 });
});
