import { setImmediate as turn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { startPolling } from '../../../agent/polling/polling.ts';
import { Quality } from '../../../drivers/frame.ts';
import { DAY, HOUR, SECOND } from '../../../foundation/duration.ts';
import { manualClock, quietLog } from '../../rigs/agent-parts.ts';
import { readYaml } from './read-yaml.ts';

test('polling is alive while failed or daily polls end, and not once one bus hangs', async () => {
  const bus = { type: 'modbus-tcp', host: '127.0.0.1' };
  const points = { level: { table: 'holding', address: 0 } };
  const { config } = readYaml({
    buses: { a: bus, b: bus },
    devices: { daily: { bus: 'a', every: '1d', points }, often: { bus: 'b', every: '1h', points } },
  });
  let hung = '';
  const failure = {
    values: Float64Array.of(Number.NaN),
    quality: Uint8Array.of(Quality['no-link']),
    problem: 'absent',
  };
  const open = () => ({
    attach: ({ name, points }) => ({ points, poll: async () => (name === hung ? new Promise(() => {}) : failure) }),
    close: async () => {},
  });
  const buses = config.buses.map((each) => ({ ...each, driver: { ...each.driver, open } }));
  const clock = manualClock();
  const polling = startPolling({ ...config, buses }, { clock, log: quietLog, onFrame() {} });
  const isAliveAt = async (time) => {
    await turn();
    clock.moveTo(time);
    await turn();
    return polling.isAlive();
  };
  for (let time = 0; time < 2 * DAY; time += HOUR / 2) expect(await isAliveAt(time)).toBe(true);
  hung = 'daily';
  expect(await isAliveAt(2 * DAY + 30 * SECOND)).toBe(true);
  expect(await isAliveAt(2 * DAY + 120 * SECOND)).toBe(false);
});
