import { readdir, readFile, readlink, stat } from 'node:fs/promises';

/**
 * Names a process that holds the tty, by Linux's /proc. Locks show for every user. A descriptor with no lock shows only
 * where this user may inspect its process.
 */
export async function userOfTty(realPath: string): Promise<string | undefined> {
  const pid = (await lockerOf(realPath)) ?? (await openerOf(realPath));
  if (pid === undefined) return undefined;
  const name = await readFile(`/proc/${pid}/comm`, 'utf8').catch(() => 'unknown');
  return `${name.trim()}, process ${pid}`;
}

async function lockerOf(path: string): Promise<string | undefined> {
  const { dev, ino } = await stat(path);
  const hex = (part: number): string => part.toString(16).padStart(2, '0');
  // The device files' own file systems have major number 0, and the minor number's high bits stand above bit 20.
  const file = `00:${hex((dev & 0xff) | ((dev >>> 12) & 0xfff00))}:${ino}`;
  const locks = await readFile('/proc/locks', 'utf8').catch(() => '');
  return new RegExp(`^\\d+: FLOCK +\\w+ +\\w+ +(\\d+) ${file} `, 'm').exec(locks)?.[1];
}

async function openerOf(path: string): Promise<string | undefined> {
  const pids = (await readdir('/proc').catch(() => [])).filter((name) => /^\d+$/.test(name));
  const holders = await Promise.all(
    pids.map(async (pid) => {
      const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
      const files = await Promise.all(descriptors.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(() => '')));
      // The program that made a pty is its far end, and keeps this end open without reading it.
      const madeIt = path.startsWith('/dev/pts/') && files.some((file) => file.endsWith('/ptmx'));
      return files.includes(path) && !madeIt ? pid : undefined;
    }),
  );
  return holders.find((pid) => pid !== undefined);
}
