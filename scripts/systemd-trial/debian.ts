import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';

/** Debian's essential tools, systemd, and what the package depends on. */
const PACKAGES = `adduser base-files base-passwd bash coreutils dash dbus diffutils dpkg findutils grep
  init-system-helpers libc-bin libstdc++6 mount procps sed systemd usr-is-merged util-linux`.split(/\s+/);

function output(command: string, args: readonly string[], cwd?: string): string {
  return execFileSync(command, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });
}

/** Asks apt what it would install on an empty machine. */
function withDependencies(packages: readonly string[]): string[] {
  const options = ['--simulate', '--no-install-recommends', '-o', 'Dir::State::status=/dev/null'];
  const plan = output('apt-get', [...options, 'install', ...packages]);
  return plan.match(/(?<=^Inst )\S+/gm) ?? [];
}

function download(packages: readonly string[], folder: string): string[] {
  mkdirSync(folder, { recursive: true });
  output('apt-get', ['download', ...packages], folder);
  return readdirSync(folder).map((name) => join(folder, name));
}

function unpackKernel(folder: string): void {
  const image = output('apt-cache', ['depends', 'linux-image-cloud-amd64']).match(/(?<=Depends: )\S+/g) ?? [];
  for (const deb of download(image, join(folder, 'kernel'))) {
    const script = 'dpkg-deb --fsys-tarfile "$1" | tar -xO --wildcards "./boot/vmlinuz-*" > vmlinuz';
    output('sh', ['-c', script, 'sh', deb], folder);
  }
}

/** No maintainer script runs here. Each package is only recorded, so that the guest's dpkg can check dependencies. */
function unpackRoot(folder: string): void {
  const root = join(folder, 'root');
  const database = join(root, 'var/lib/dpkg');
  mkdirSync(join(database, 'info'), { recursive: true });
  writeFileSync(join(database, 'info/format'), '1\n');
  for (const name of ['bin', 'sbin', 'lib', 'lib64']) {
    mkdirSync(join(root, 'usr', name), { recursive: true });
    symlinkSync(`usr/${name}`, join(root, name));
  }
  for (const deb of download(withDependencies(PACKAGES), join(folder, 'packages'))) {
    const unused = '--exclude=./usr/share/doc/* --exclude=./usr/share/man/* --exclude=./usr/share/locale/*';
    output('sh', ['-fc', `dpkg-deb --fsys-tarfile "$1" | tar -x --keep-directory-symlink ${unused}`, 'sh', deb], root);
    const control = output('dpkg-deb', ['--field', deb]);
    appendFileSync(join(database, 'status'), `Status: install ok installed\n${control}\n`);
    const name = /^Package: (\S+)/m.exec(control)?.[1];
    const suffix = /^Multi-Arch: same/m.test(control) ? ':amd64' : '';
    writeFileSync(join(database, `info/${name}${suffix}.list`), '/.\n');
  }
}

/** A kernel and a root folder from Debian's packages, unpacked once into `cache`. Nothing is installed. */
export function unpackDebian(cache: string): { kernel: string; root: string } {
  if (!existsSync(cache)) {
    const partial = `${cache}.partial`;
    rmSync(partial, { recursive: true, force: true });
    unpackKernel(partial);
    unpackRoot(partial);
    renameSync(partial, cache);
  }
  return { kernel: join(cache, 'vmlinuz'), root: join(cache, 'root') };
}
