import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';

export interface ListedPort {
  readonly path: string;
  /** Under /dev/serial/by-id. It survives replugging. */
  readonly stablePath?: string;
}

const entriesOf = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);

/** From sysfs, since serialport's own list needs udevadm. Adapters come first. */
export function listSerialPorts(root = '/'): ListedPort[] {
  const byId = join(root, 'dev/serial/by-id');
  const links = entriesOf(byId).map((name) => join(byId, name));
  const stablePaths = new Map(links.filter(existsSync).map((link) => [basename(realpathSync(link)), link]));
  const ttys = join(root, 'sys/class/tty');
  const isAdapter = (name: string): number => Number(/^tty(USB|ACM)/.test(name));
  return entriesOf(ttys)
    .filter((name) => isHardware(join(ttys, name)) && existsSync(join(root, 'dev', name)))
    .sort((a, b) => isAdapter(b) - isAdapter(a) || a.localeCompare(b, 'en', { numeric: true }))
    .map((name) => ({ path: join(root, 'dev', name), stablePath: stablePaths.get(name) }));
}

/** Consoles have no device, and the kernel's spare ttyS entries have UART type 0. */
function isHardware(entry: string): boolean {
  const type = join(entry, 'type');
  return existsSync(join(entry, 'device')) && !(existsSync(type) && readFileSync(type, 'utf8').trim() === '0');
}

/** The name to put in a configuration. */
export function stableNameOf(path: string): string {
  return listSerialPorts().find((port) => port.path === path)?.stablePath ?? path;
}
