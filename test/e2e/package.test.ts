// Installs the npm package as users do. The installs reach the npm registry, or npm's cache of it.
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { VERSION } from '../../agent/version.ts';
import { ROOT } from '../../scripts/build/files.ts';
import { scratchFolder, startProgram, until } from '../rigs/picket.ts';

const INSTALL = ['install', '--prefer-offline', '--no-audit', '--no-fund'];
const SLOW = { timeout: 400_000 };

/** The host's own Node, and none of the settings that `npm test` passes down from this project. */
function hostEnvironment() {
  const inherited = Object.keys(process.env).filter((name) => /^npm_config_(ignore_scripts|.*prefix)$/.test(name));
  const folders = process.env.PATH.split(delimiter).filter((folder) => !folder.includes('node_modules'));
  return {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    PATH: folders.join(delimiter),
    XDG_CACHE_HOME: scratchFolder(),
  };
}

async function run(cwd, file, args) {
  const { code, stdout, stderr } = await startProgram(file, args, { cwd, env: hostEnvironment() }).exited;
  expect(code, stderr).toBe(0);
  return stdout;
}

/** A repository of the working tree's sources, with nothing installed or built. */
async function freshClone() {
  const clone = scratchFolder();
  const { files } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  for (const path of [...files, 'package.json', 'package-lock.json', '.npmrc', '.gitignore']) {
    if (path.startsWith('!')) continue;
    cpSync(join(ROOT, path), join(clone, path), { recursive: true, filter: (file) => !file.endsWith('.generated.ts') });
  }
  await run(clone, 'git', ['init']);
  await run(clone, 'git', ['add', '.']);
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false'];
  await run(clone, 'git', [...identity, 'commit', '-m', 'Sources']);
  return clone;
}

test('a tarball installed globally runs the demo, and passes on exit codes and signals', SLOW, async () => {
  const [clone, prefix] = [await freshClone(), scratchFolder()];
  await run(clone, 'npm', ['pack']);
  await run(prefix, 'npm', [...INSTALL, '--global', '--prefix', prefix, join(clone, `picket-${VERSION}.tgz`)]);
  const env = hostEnvironment();
  const start = (args) => startProgram(join(prefix, 'bin/picket'), args, { env });

  const demo = await start(['demo', '--exit']).exited;
  expect(demo).toMatchObject({ code: 0, stderr: '', stdout: expect.stringMatching(/alarm/i) });
  expect((await start(['check', '-c', 'missing.yaml']).exited).code).toBe(2);

  const running = start(['demo']);
  await until(() => running.stdout);
  const child = readFileSync(`/proc/${running.pid}/task/${running.pid}/children`, 'utf8').trim();
  expect(existsSync(`/proc/${child}/exe`)).toBe(true);
  running.kill('SIGTERM');
  await running.exited;
  expect(existsSync(`/proc/${child}/exe`)).toBe(false);
});

test('a git URL installed into a project, with scripts off, runs the demo', SLOW, async () => {
  const [clone, project] = [await freshClone(), scratchFolder()];
  writeFileSync(join(project, 'package.json'), '{}');
  await run(project, 'npm', [...INSTALL, '--ignore-scripts', `git+file://${clone}`]);
  expect(await run(project, 'node_modules/.bin/picket', ['demo', '--exit'])).toMatch(/alarm/i);
});
