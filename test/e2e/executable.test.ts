import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { VERSION } from '../../agent/version.ts';
import { ROOT } from '../../scripts/build/files.ts';
import { picket, scratchFolder, startProgram, until } from '../rigs/picket.ts';
import { hasProgram, needPrograms } from '../rigs/programs.ts';

const BUILD = join(ROOT, 'scripts/build/build.ts');
const PROBE = ['--entry', 'test/rigs/addon-probe.ts'];
const builds = mkdtempSync(join(tmpdir(), 'picket-builds-'));
afterAll(() => rmSync(builds, { recursive: true }));

function build(name, args = []) {
  const out = join(builds, name);
  execFileSync(process.execPath, [BUILD, '--out', out, ...args]);
  return out;
}

async function echoingSerialPort() {
  const path = join(scratchFolder(), 'tty');
  startProgram('socat', [`pty,raw,echo=0,link=${path}`, 'exec:cat']);
  await until(() => existsSync(path));
  return path;
}

describe('the executable', () => {
  test('runs the demo alone in an empty folder, with no Node on the PATH and nothing on stderr', async () => {
    const cwd = scratchFolder();
    copyFileSync(inject('executable'), join(cwd, 'picket'));
    const demo = await startProgram('./picket', ['demo', '--exit'], { cwd, env: { PATH: cwd } }).exited;
    expect(demo).toMatchObject({ code: 0, stderr: '', stdout: expect.stringMatching(/alarm/i) });
  });

  test('ignores NODE_OPTIONS', async () => {
    const outcome = await picket(['--version'], { env: { NODE_OPTIONS: '--require ./missing.js' } });
    expect(outcome).toMatchObject({ code: 0, stderr: '', stdout: expect.stringContaining(VERSION) });
  });

  test('holds a small ASCII bundle that names no path of the build machine', () => {
    const bundle = readFileSync(`${build('picket')}.cjs`);
    expect(bundle.every((byte) => byte < 0x80)).toBe(true);
    expect(bundle.includes(`${ROOT}/`)).toBe(false);
    // A code-only update must cost under 500 KB on the wire.
    expect(brotliCompressSync(bundle).length).toBeLessThan(500_000);
  });

  test('is not built on a runtime for another processor', async () => {
    const otherArchitecture = process.arch === 'x64' ? 'arm64' : 'x64';
    const out = join(scratchFolder(), 'picket');
    const args = [BUILD, ...PROBE, '--out', out, '--arch', otherArchitecture, '--node', process.execPath];
    const outcome = await startProgram(process.execPath, args).exited;
    expect(outcome).toMatchObject({ code: 2, stderr: expect.stringContaining(`not a Linux ${otherArchitecture}`) });
    expect(existsSync(out)).toBe(false);
  });
});

describe('native addons', () => {
  let probe = '';
  const runProbe = (args, options) => startProgram(probe, args, options).exited;
  const worked = { code: 0, stdout: '42\n', stderr: '' };
  beforeAll(() => {
    probe = build('probe', PROBE);
  });

  test('a second build has the same bytes', () => {
    expect(readFileSync(build('probe-again', PROBE)).equals(readFileSync(probe))).toBe(true);
  });

  test('only those in use are unpacked, and only once', async () => {
    const folder = scratchFolder();
    expect(await runProbe([folder])).toMatchObject(worked);
    const { mtimeMs } = statSync(join(folder, 'sqlite.node'));
    expect(await runProbe([folder])).toMatchObject(worked);
    expect(readdirSync(folder)).toEqual(['sqlite.node']);
    expect(statSync(join(folder, 'sqlite.node')).mtimeMs).toBe(mtimeMs);
  });

  test.for([
    ['cut short', (bytes) => bytes.subarray(0, 100_000), 0o500],
    ['changed in its last byte', (bytes) => bytes.map((byte, at) => (at === bytes.length - 1 ? ~byte : byte)), 0o500],
    ['writable by others', (bytes) => bytes, 0o777],
  ])('a copy that is %s is replaced', async ([, spoil, mode]) => {
    const folder = scratchFolder();
    const path = join(folder, 'sqlite.node');
    await runProbe([folder]);
    const original = readFileSync(path);
    rmSync(path);
    writeFileSync(path, spoil(original));
    chmodSync(path, mode);

    expect(await runProbe([folder])).toMatchObject(worked);
    expect(readFileSync(path).equals(original)).toBe(true);
    expect(statSync(path).mode & 0o777).toBe(0o500);
  });

  test('load with no folder given, and leave nothing behind', async () => {
    const TMPDIR = scratchFolder();
    expect(await runProbe([], { env: { TMPDIR } })).toMatchObject(worked);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });

  test('load when neither the folder nor TMPDIR can be written', async () => {
    const file = join(scratchFolder(), 'file');
    writeFileSync(file, '');
    expect(await runProbe([join(file, 'addons')], { env: { TMPDIR: file } })).toMatchObject(worked);
  });

  test('serialport writes and reads a pty', async (context) => {
    needPrograms(context, 'socat');
    expect(await runProbe([scratchFolder(), await echoingSerialPort()])).toMatchObject({ code: 0, stdout: '42\n!\n' });
  });
});

describe.skipIf(process.arch !== 'x64' || !hasProgram('qemu-aarch64'))('arm64, on an emulated Cortex-A53', () => {
  const emulate = (file, args) =>
    startProgram('qemu-aarch64', ['-cpu', 'cortex-a53', '-L', '/usr/aarch64-linux-gnu', file, ...args]).exited;

  test('uses SQLite and a serial port', async (context) => {
    needPrograms(context, 'socat');
    const probe = build('probe-arm64', [...PROBE, '--arch', 'arm64']);
    const outcome = await emulate(probe, [scratchFolder(), await echoingSerialPort()]);
    expect(outcome).toMatchObject({ code: 0, stdout: '42\n!\n', stderr: '' });
  });

  test('trains and scores on the SIMD kernel exactly as x64 does', async () => {
    const given = process.env.PICKET_EXECUTABLE_ARM64;
    const arm64 = given ? resolve(given) : build('picket-arm64', ['--arch', 'arm64']);
    const folder = scratchFolder();
    const writeLevels = (name, levelAt) => {
      const row = (minute) => `${new Date(Date.UTC(2026, 0, 1, 0, minute)).toISOString()},${levelAt(minute)}\n`;
      writeFileSync(join(folder, name), `time,level\n${Array.from({ length: 3000 }, (_, at) => row(at)).join('')}`);
      return join(folder, name);
    };
    const healthyLevel = (minute) => Math.sin(minute / 8) + 0.05 * Math.sin(minute * minute);
    const healthy = writeLevels('healthy.csv', healthyLevel);
    const faulty = writeLevels('faulty.csv', (minute) => (minute < 2500 ? healthyLevel(minute) : (minute % 7) - 3));

    const scoresOn = async (name, run) => {
      const [model, scores] = [join(folder, `${name}.model`), join(folder, `${name}.csv`)];
      expect(await run(['train', healthy, '--kind', 'discord', '--out', model])).toMatchObject({ code: 0 });
      expect(await run(['detect', faulty, '--model', model, '--scores', scores])).toMatchObject({ code: 0 });
      return readFileSync(scores, 'utf8');
    };
    const scores = await scoresOn('arm64', (args) => emulate(arm64, args));
    expect(scores).toMatch(/^[^,]+,[^,]+,1\b/m);
    expect(scores).toBe(await scoresOn('x64', picket));
  });
});
