import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { picket, scratchFolder, startPicket, until } from '../rigs/picket.ts';
import { startPymodbus } from '../rigs/pymodbus.ts';

test('the executable carries its profiles', async () => {
  expect((await picket(['profile', 'list'])).stdout).toContain('vega-vegapuls-c21');
  expect((await picket(['profile', 'show', 'eastron-sdm630'])).stdout).toContain('maxRegisters: 80');
  expect(await picket(['profile', 'show', 'nothing'])).toMatchObject({ code: 2, stdout: '' });
});

test('an imported list is polled, and goes stale when its heartbeat stops', async () => {
  const cwd = scratchFolder();
  const { port } = await startPymodbus([
    { table: 'holding', address: 0, values: [1, 2, 3, 4, 5] },
    { table: 'holding', address: 1, type: 'int16', value: -123 },
  ]);
  writeFileSync(join(cwd, 'list.csv'), 'Tag;Register;Type;Scale\ntick;40001;WORD;\nOil temp;40002;INT;0,1\n');
  const importList = () => picket(['profile', 'import', 'list.csv', '--base', '40001', '--out', 'plc.yaml'], { cwd });
  expect((await importList()).code).toBe(0);
  expect(await importList()).toMatchObject({ code: 2, stderr: expect.stringContaining('--force') });

  writeFileSync(
    join(cwd, 'picket.yaml'),
    `gateway: { id: test }
buses: { lan: { type: modbus-tcp, host: 127.0.0.1, port: ${port} } }
devices: { plc: { bus: lan, every: 100ms, profile: plc.yaml, heartbeat: { point: tick, within: 2s } } }
web: false
`,
  );
  const agent = startPicket(['run', '-c', 'picket.yaml'], { cwd });
  await until(() => agent.stderr.includes('heartbeat "tick"'));
  agent.kill();
  await agent.exited;
  const { stdout } = await picket(['export', '-c', 'picket.yaml', '--format', 'jsonl'], { cwd });
  const frames = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(frames.map(({ values }) => values['oil-temp'])).toContain(-12.3);
  expect(frames.at(-1)).toMatchObject({ values: { tick: 5, 'oil-temp': null }, quality: { 'oil-temp': 'stale' } });
});
