import { expect, test } from 'vitest';
import { formatBytes } from '../../../../agent/web/page/format.ts';
import { usualPoints } from '../../../../agent/web/page/trends-view.ts';
import { verdictOf } from '../../../../agent/web/page/verdict.ts';

const point = (name, value) => ({ point: name, value });
const alarm = (priority) => ({ priority, since: '2027-01-01T00:00:00Z' });
const WELL = {
  alarms: [],
  held: [],
  silences: [],
  devices: [{ name: 'plc' }],
  points: [point('plc.a', 0), point('derived.x', null)],
  monitors: [],
  uplinks: [{ name: 'office', connected: true }],
  store: {},
};

test.each([
  [{}, 'good', 'All well'],
  [{ isPolling: false }, 'bad', 'Polling has stopped'],
  [{ alarms: [alarm('low')] }, 'warn', '1 alarm standing'],
  [{ alarms: [alarm('low'), alarm('high')] }, 'bad', '2 alarms standing'],
  [{ alarms: [alarm('low')], store: { problem: 'full' } }, 'bad', 'The store cannot write'],
  [{ points: [point('plc.a', null)] }, 'bad', 'Device plc: no readings'],
  [{ points: [point('plc.a', null), point('plc.b', 1)] }, 'warn', 'Device plc: some readings fail'],
  [{ monitors: [{ name: 'flow', state: 'watching', blind: true }] }, 'warn', 'Monitor flow: no readings'],
  [{ points: [] }, 'info', 'Device plc: not polled yet'],
  [{ uplinks: [{ name: 'office', connected: false }] }, 'warn', 'Uplink office: alarms cannot leave'],
  [{ clock: 'unsynchronised' }, 'warn', 'The clock is not synchronised'],
  [{ modbusServer: { problem: 'taken' } }, 'warn', 'The Modbus server is down'],
  [{ held: [alarm('high')] }, 'info', '1 alarm held'],
  [{ silences: [{ kind: 'shelf' }] }, 'info', '1 monitor shelved'],
  [{ silences: [{ kind: 'maintenance' }] }, 'info', 'Maintenance is under way'],
])('the verdict on %j is %s: %s', (change, tone, text) => {
  expect(verdictOf({ ...WELL, ...change })).toMatchObject({ tone, text });
});

test('sizes read as on the command line', () => {
  expect([999, 1500, 2.5e6, 4e9, 1e12].map(formatBytes)).toEqual(['999 bytes', '1.5 KB', '2.5 MB', '4 GB', '1 TB']);
});

test('trends open on the point that an alarm names, in any alphabet', () => {
  const points = [point('plc.a', 1), point('brønd.füllstand', 5)];
  expect(usualPoints({ points, alarms: [{ message: 'brønd.füllstand is 5 m.' }] })[0]).toBe('brønd.füllstand');
});
