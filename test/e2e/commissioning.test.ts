import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shippedNames } from '../../agent/profiles/shipped.ts';
import { freePort, picket, scratchFolder, startPicket, startProgram, until } from '../rigs/picket.ts';
import { startPtyPair } from '../rigs/pty.ts';
import { type Served, startPymodbus } from '../rigs/pymodbus.ts';

const LEVEL: Served = { table: 'holding', address: 100, type: 'float32', order: 'CDAB', value: 4.31 };
const run = (line: string, cwd?: string) => picket(line.split(' '), { cwd });

async function fussyLine(line: object) {
  const script = join(import.meta.dirname, '../rigs/fussy_line.py');
  const mock = startProgram('/usr/bin/python3', [script, JSON.stringify(line)]);
  await until(() => mock.stdout.includes('\n'));
  const [path] = mock.stdout.split('\n');
  return { path, functions: () => new Set(mock.stdout.trim().split('\n').slice(1)) };
}

function site(bus: string, devices: string) {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'picket.yaml'), `gateway: { id: g }\nbuses:\n  b: ${bus}\ndevices:\n${devices}\n`);
  return cwd;
}

test('scan finds each unit at its own settings with reads alone, one that only refuses included', async () => {
  const units = { 246: { baud: 19200, odd: true }, 7: { baud: 19200, odd: true, refuses: true }, 1: { baud: 9600 } };
  const line = await fussyLine({ units, echo: true });
  const { code, stdout, stderr } = await run(`scan ${line.path} --units 1-8,246 --baud 9600,19200 --parity even,odd`);
  expect(code).toBe(0);
  expect(stdout).toContain('Found 1 unit at 9600 baud, parity even: 1\n');
  expect(stdout).toContain('Found 2 units at 19200 baud, parity odd: 7, 246\n');
  expect(stderr).toMatch(/up to .* left/);
  expect(line.functions()).toEqual(new Set(['3']));
});

test('a late reply finds its own unit, and no other', async () => {
  const line = await fussyLine({ units: { 5: { baud: 9600, delay: 0.2 } } });
  const { stdout } = await run(`scan ${line.path} --units 4-12 --baud 9600 --parity none`);
  expect(stdout).toContain('Found 1 unit at 9600 baud, parity none: 5\n');
  expect(stdout).toContain('slow to answer');
});

test('a silent line, an absent port and a closed socket each end the scan with their cause', async () => {
  const line = await fussyLine({ units: {}, echo: true });
  const outcomes = await Promise.all([
    run(`scan ${line.path} --units 1,2 --baud 9600 --parity even`),
    run(`scan ${scratchFolder()}/absent`),
    run(`scan --host 127.0.0.1:${await freePort()}`),
  ]);
  expect(outcomes).toMatchObject(
    [/swap the A and B/, /does not exist/, /connection refused/].map((cause) => ({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(cause),
    })),
  );
});

test('the commands that scan prints lead to a configuration that reads', async () => {
  const { port } = await startPymodbus([{ unitId: 9, table: 'holding', address: 0, value: 412 }]);
  const cwd = scratchFolder();
  const { stdout } = await run(`scan --host 127.0.0.1:${port} --units 8-10`);
  const [read, init] = [...stdout.matchAll(/^ {2}picket (.*)$/gm)].map(([, line]) => line);
  expect((await run(read)).stdout).toMatch(/uint16 +412 \*/);
  expect(await run(init, cwd)).toMatchObject({ code: 0 });
  expect((await run('check', cwd)).stdout).toMatch(/is valid[\s\S]*holding 0: value/);
  expect((await run('read', cwd)).stdout).toMatch(/^sensor, in [\d.]+ ms\n +value +412 +good/);
});

test('a raw read shows the plausible order, on a device that refuses the longer read', async () => {
  const { gateway, instrument } = await startPtyPair();
  await startPymodbus([LEVEL], { path: instrument });
  const { stdout, stderr } = await run(`read --port ${gateway} --baud 9600 --unit 1 --register 40101 --trace`);
  expect(stdout).toContain('holding address 100 (register 40101)');
  expect(stdout).toContain('4.31 *');
  expect(stdout).toContain('value: { table: holding, address: 100, type: float32, order: CDAB }');
  expect(stderr).toMatch(/sent +01 03 00 64 00 04 05 d6/);

  const slip = await run(`read --port ${gateway} --register 30101`);
  expect(slip).toMatchObject({ code: 1, stderr: expect.stringContaining('It does give holding address 100') });
});

test('read shows states, derived points and reasons, and fails when a device gives nothing', async () => {
  const { port } = await startPymodbus([LEVEL, { table: 'input', address: 0, value: 2 }]);
  const cwd = site(
    `{ type: modbus-tcp, host: 127.0.0.1, port: ${port} }`,
    `  well:
    bus: b
    points:
      level: { register: 40101, type: float32, order: CDAB, unit: m }
      mode: { register: 30001, states: { 2: tripped } }
  dead: { bus: b, unitId: 4, timeout: 100ms, points: { x: { register: 40001 } } }
derived:
  depth: well.level * 2`,
  );
  const all = await run('read', cwd);
  expect(all.stdout).toMatch(/4\.31 m +good\n +mode +2 \(tripped\)[\s\S]*no reply from unit 4[\s\S]*depth +8\.62/);
  expect(all).toMatchObject({ code: 1, stderr: 'No value came from dead.\n' });

  const one = await run('read well --json', cwd);
  expect(one.code).toBe(0);
  expect(JSON.parse(one.stdout.split('\n')[0])).toMatchObject({
    values: { mode: 2 },
    units: { level: 'm' },
    latency: expect.any(Number),
  });
  expect(JSON.parse((await run('read well --address 100 --json', cwd)).stdout).words).toEqual(['EB85', '4089']);
});

test('an overloaded bus fails check but runs, and its held port is explained', async () => {
  const line = await fussyLine({ units: { 1: { baud: 1200 } } });
  const cwd = site(
    `{ type: modbus-rtu, path: ${line.path}, baud: 1200 }`,
    '  fast: { bus: b, every: 50ms, points: { x: { register: 40001 } } }',
  );
  const check = await run('check', cwd);
  expect(check).toMatchObject({ code: 2, stderr: expect.stringMatching(/^picket.yaml:5: .*"fast".*every: .*baud: /) });

  const agent = startPicket(['run'], { cwd });
  await until(() => agent.stderr.includes('is running') && line.functions().size > 0);
  expect(agent.stderr).toContain('cannot carry');
  for (const command of ['read', `scan ${line.path}`, 'read --register 40001']) {
    expect(await run(command, cwd)).toMatchObject({ code: 1, stderr: expect.stringContaining('"picket status"') });
  }
});

test('init passes check, never overwrites, and leaves nothing after a mistake', async () => {
  const cwd = scratchFolder();
  const file = join(cwd, 'picket.yaml');
  expect(await run('init --unit 999', cwd)).toMatchObject({ code: 2, stderr: expect.stringContaining('255') });
  expect(existsSync(file)).toBe(false);
  await run('init', cwd);
  const written = readFileSync(file, 'utf8');
  expect(await run('check', cwd)).toMatchObject({ code: 0, stderr: '' });
  expect(await run('init --baud 19200', cwd)).toMatchObject({ code: 2 });
  expect(readFileSync(file, 'utf8')).toBe(written);
});

test('init takes the bus and factory settings of any shipped profile, and passes check', async () => {
  const cwd = scratchFolder();
  for (const name of shippedNames()) {
    expect(await run(`init -c ${name}.yaml --port tty --profile ${name}`, cwd), name).toMatchObject({ code: 0 });
    expect(await run(`check -c ${name}.yaml`, cwd), name).toMatchObject({ code: 0 });
  }
  expect(readFileSync(join(cwd, 'vega-vegapuls-c21.yaml'), 'utf8')).toContain('unitId: 246');
});
