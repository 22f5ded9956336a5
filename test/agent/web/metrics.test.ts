import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Status } from '../../../agent/status/status.ts';
import { healthz } from '../../../agent/web/healthz.ts';
import { metrics } from '../../../agent/web/metrics.ts';
import { scratchFolder } from '../../rigs/picket.ts';
import { hasProgram } from '../../rigs/programs.ts';

const time = '2027-01-04T06:00:00.000Z';
const counts = { polls: 9, failed: 1, skipped: 0, timeouts: 1, damaged: 2, exceptions: 0, late: 0 };
const status: Status = {
  gateway: 'g',
  version: '1.0.0',
  running: true,
  isPolling: true,
  time,
  seq: 3,
  alarms: [{ alarm: 'a', monitor: 'high', priority: 'high', since: time, message: 'High' }],
  held: [],
  silences: [],
  devices: [
    { name: 'radar', bus: 'rs485', ...counts, recent: { span: 9000, ...counts, typicalLatency: 25 } },
    { name: 'drive', bus: 'rs485', ...counts, outage: 'timeout' },
  ],
  points: [
    { point: 'radar.level', value: 1.5e-7, unit: 'in "H₂O"\\\n', quality: 'good', time },
    { point: 'drive.amps', value: null, quality: 'timeout', time },
  ],
  monitors: [
    { name: 'high', kind: 'limit', state: 'in alarm', score: Number.NaN },
    { name: 'flow', kind: 'auto', state: 'watching', blind: true },
  ],
  uplinks: [{ name: 'office', type: 'mqtt', connected: false, backlog: 3, usage: { today: 1, sent: 20, received: 4 } }],
  store: { bytes: 4096 },
};
const { body } = metrics(status) as { body: string };
const doc = readFileSync(new URL('../../../docs/metrics.md', import.meta.url), 'utf8');

test('labels are escaped, times are in seconds, and what is missing is absent', () => {
  expect(body.split('\n')).toEqual(
    expect.arrayContaining([
      String.raw`picket_point_value{point="radar.level",unit="in \"H₂O\"\\\n"} 1.5e-7`,
      'picket_device_latency_seconds{device="radar",bus="rs485"} 0.025',
      'picket_device_up{device="drive",bus="rs485"} 0',
      'picket_alarms_standing{priority="high"} 1',
      'picket_alarms_standing{priority="low"} 0',
      'picket_uplink_backlog_events{uplink="office",type="mqtt"} 3',
      'picket_monitor_blind{monitor="high",kind="limit"} 0',
      'picket_monitor_blind{monitor="flow",kind="auto"} 1',
      'picket_store_bytes 4096',
    ]),
  );
  expect(body).not.toMatch(/drive\.amps|NaN|undefined|^picket_monitor_score/m);
});

test('every metric is documented', () => {
  const names = [
    ...body.matchAll(/^# TYPE (?:picket_(?:point|device|monitor|alarms|uplink|store)|picket|process)_(\S+)/gm),
  ];
  expect(names.length).toBeGreaterThan(30);
  expect(names.map(([, name]) => name).filter((name) => !doc.includes(`${name}\``))).toEqual([]);
});

test.skipIf(!hasProgram('promtool'))('promtool accepts the metrics, and the documented config and rules', () => {
  const check = (args: string[], input = '') => spawnSync('promtool', ['check', ...args], { input, encoding: 'utf8' });
  expect(check(['metrics'], body)).toMatchObject({ status: 0, stderr: '' });
  const folder = scratchFolder();
  const [config, rules] = [...doc.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);
  writeFileSync(join(folder, 'prometheus.yml'), config);
  writeFileSync(join(folder, 'picket.rules.yml'), rules);
  writeFileSync(join(folder, 'picket-password'), 'a password');
  expect(check(['config', join(folder, 'prometheus.yml')])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('3 rules'),
  });
});

test('healthz fails when polling or storing does, and gives no detail', () => {
  expect(healthz(true)).toMatchObject({ status: 200, body: 'ok\n' });
  expect(healthz(false)).toMatchObject({ status: 503, body: 'polling has hung\n' });
  expect(healthz(true, '/var/lib/picket is full')).toMatchObject({ status: 503, body: 'the store cannot write\n' });
});
