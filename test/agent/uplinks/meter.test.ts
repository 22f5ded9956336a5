import { expect, test, vi } from 'vitest';
import { Meter } from '../../../agent/uplinks/meter.ts';
import { DAY, HOUR } from '../../../foundation/duration.ts';
import { manualClock } from '../../rigs/agent-parts.ts';
import { memoryJournal } from '../../rigs/memory-journal.ts';

const CONFIG = { name: 'office', budget: 1000 };

test('a spent budget outlives a crash and a clock that restarts in 1970, and returns the next day', () => {
  const { parts } = memoryJournal();
  const first = new Meter(CONFIG, { ...parts, clock: manualClock(20_000 * DAY) });
  for (let message = 0; message < 10; message++) first.count(90, 10);
  const clock = manualClock(0);
  const second = new Meter(CONFIG, { ...parts, clock });
  expect(second.allowsTelemetry()).toBe(false);
  clock.moveTo(DAY);
  expect(second.allowsTelemetry()).toBe(true);
  expect(second.usage()).toEqual({ today: 0, sent: 900, received: 100, budget: 1000 });
});

test('an hour of traffic is saved a few times, and the rest at a stop', () => {
  const { parts } = memoryJournal();
  const save = vi.spyOn(parts.states, 'save');
  const clock = manualClock(0);
  const meter = new Meter({ name: 'office' }, { ...parts, clock });
  for (let time = 0; time < HOUR; time += 1000) {
    clock.moveTo(time);
    meter.count(1, 0);
  }
  meter.stop();
  expect(save).toHaveBeenCalledTimes(7);
  expect(new Meter(CONFIG, { ...parts, clock }).usage().sent).toBe(3600);
});
