// Everything is staged in scratch folders: nothing here installs on the machine that runs the tests.
import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { picket, scratchFolder, startProgram, until } from '../rigs/picket.ts';

const DEB_SCRIPT = join(import.meta.dirname, '../../scripts/build/deb.ts');
const UNIT = 'usr/lib/systemd/system/picket.service';
const SITE_FILES = ['etc/picket/picket.yaml', 'etc/picket/picket.env', 'var/lib/picket/picket.db'];

const run = (file: string, args: string[], cwd?: string) => execFileSync(file, args, { cwd, encoding: 'utf8' });
const listing = (root: string) =>
  run('find', ['.', '-mindepth', '1', '-printf', '%p %m %l\n'], root).split('\n').sort();

function write(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

async function staged() {
  const root = scratchFolder();
  expect(await picket(['install', '--root', root])).toMatchObject({ code: 0, stderr: '' });
  return root;
}

function buildDeb(executable: string, umask: string) {
  const out = scratchFolder();
  const command = [process.execPath, DEB_SCRIPT, '--executable', executable, '--out', out];
  run('sh', ['-c', `umask ${umask}; exec "$@"`, 'sh', ...command]);
  const [, name] = readFileSync(join(out, 'SHA256SUMS'), 'utf8').trim().split('  ');
  return { out, deb: join(out, name) };
}

test('a staged install holds a working executable, an enabled unit and a user with serial access', async () => {
  const root = await staged();
  expect(run(join(root, 'usr/bin/picket'), ['--version'])).toBe((await picket(['--version'])).stdout);
  expect(readlinkSync(join(root, 'etc/systemd/system/multi-user.target.wants/picket.service'))).toBe(`/${UNIT}`);
  expect(statSync(join(root, 'etc/picket/picket.env')).mode & 0o777).toBe(0o600);
  const plan = await startProgram('systemd-sysusers', ['--dry-run', `--root=${root}`, 'picket.conf']).exited;
  expect(plan).toMatchObject({ code: 0, stderr: expect.stringMatching(/dialout[\s\S]*user '?picket/) });
});

test('installing again changes nothing, mends a damaged unit, and never overwrites a setting', async () => {
  const root = await staged();
  expect((await picket(['install', '--root', root])).stdout).not.toContain('wrote');

  for (const file of [...SITE_FILES, UNIT]) write(join(root, file), 'mine');
  const { stdout } = await picket(['install', '--root', root]);
  expect(stdout.match(/^wrote .*/gm)).toEqual([`wrote     ${join(root, UNIT)}`]);
  for (const file of SITE_FILES) expect(readFileSync(join(root, file), 'utf8')).toBe('mine');
});

test('removal keeps the data and the settings, and may be repeated', async () => {
  const root = await staged();
  for (const file of SITE_FILES) write(join(root, file), 'mine');
  expect((await picket(['install', '--remove', '--root', root])).code).toBe(0);
  const left = run('find', ['.', '!', '-type', 'd', '-printf', '%P\n'], root).trim().split('\n');
  expect(left.sort()).toEqual([...SITE_FILES, 'etc/picket/data'].sort());
  expect((await picket(['install', '--remove', '--root', root])).stdout).toContain('not installed');
});

test('files that the package owns are left to apt', async () => {
  const root = scratchFolder();
  write(join(root, 'var/lib/dpkg/info/picket.list'), '/usr\n/usr/bin/picket\n');
  expect(await picket(['install', '--root', root])).toMatchObject({ code: 2, stderr: expect.stringContaining('apt') });
  expect(existsSync(join(root, 'usr'))).toBe(false);
});

test('a folder that cannot be written is named, with the reason', async () => {
  const root = scratchFolder();
  write(join(root, 'usr'), 'not a folder');
  const { code, stderr } = await picket(['install', '--root', root]);
  expect([code, stderr]).toEqual([1, `Cannot change ${root}/usr/bin/picket: not a directory.\n`]);
});

test("a starter configuration keeps its data in the service's folder", async () => {
  const root = await staged();
  const link = join(root, 'etc/picket/data');
  const data = join(root, readlinkSync(link));
  expect(data).toBe(join(root, 'var/lib/picket'));
  mkdirSync(data, { recursive: true });
  rmSync(link);
  symlinkSync(data, link);

  const config = join(root, 'etc/picket/picket.yaml');
  await picket(['init', '-c', config, '--id', 'site', '--port', join(root, 'no-adapter')]);
  const agent = startProgram(join(root, 'usr/bin/picket'), ['run', '-c', config]);
  await until(() => agent.stderr.includes('is running'));
  expect(existsSync(join(data, 'picket.db'))).toBe(true);
});

test('a mistake in the configuration gives the exit code on which the unit does not restart', async () => {
  const root = await staged();
  const config = join(root, 'etc/picket/picket.yaml');
  write(config, 'gateway: {');
  const { code } = await picket(['run', '-c', config]);
  expect(readFileSync(join(root, UNIT), 'utf8')).toContain(`\nRestartPreventExitStatus=${code}\n`);
});

test('the package holds the same files as an install, under a checksum', { timeout: 180_000 }, async () => {
  const root = await staged();
  const { out, deb } = buildDeb(inject('executable') as string, '022');
  expect(run('sha256sum', ['-c', 'SHA256SUMS'], out)).toContain('.deb: OK');
  const unpacked = scratchFolder();
  run('dpkg-deb', ['--extract', deb, unpacked]);
  // The package enables the unit from its script.
  rmSync(join(root, 'etc/systemd'), { recursive: true });
  expect(listing(unpacked)).toEqual(listing(root));
  expect(run('diff', ['-r', '--no-dereference', root, unpacked])).toBe('');
});

test('a package is repeatable, takes its architecture from the executable, and has sound scripts', () => {
  const executable = join(scratchFolder(), 'picket');
  writeFileSync(executable, Buffer.from(`\x7fELF${'\0'.repeat(14)}\xb7\0`, 'latin1'));
  const [first, second] = ['022', '077'].map((umask) => buildDeb(executable, umask).deb);
  expect(readFileSync(first).equals(readFileSync(second))).toBe(true);
  expect(run('dpkg-deb', ['--field', first, 'Architecture'])).toBe('arm64\n');
  expect(run('dpkg-deb', ['--info', first, 'conffiles'])).toBe('/etc/picket/picket.env\n');
  const contents = run('dpkg-deb', ['--contents', first]);
  expect(contents).toMatch(/^drwxr-xr-x root\/root .* \.\/$/m);
  // dpkg removes only what it unpacked.
  expect(contents).not.toMatch(/\.\/var|picket\.yaml/);
  for (const name of ['postinst', 'prerm', 'postrm']) {
    execFileSync('sh', ['-n'], { input: run('dpkg-deb', ['--info', first, name]) });
  }
});
