import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { type Milliseconds, SECOND } from '../../foundation/duration.ts';

export type Verdict = 'synchronised' | 'unsynchronised' | 'unknown';

/** What the operating system knows of its own clock. */
export interface Host {
  readonly bootId: string;
  /** Never stepped, and counts through a suspend. */
  uptime(): Milliseconds;
  /** Whether the clock has been synchronised between two of its own times. A promise if a program must be asked. */
  verdict(since: number, now: number): Verdict | Promise<Verdict>;
}

const BOOT_ID = '/proc/sys/kernel/random/boot_id';

export function linuxHost(systemdFolder = '/run/systemd', timedatectl = 'timedatectl'): Host {
  /** A stamp from before a step back, which the clock will pass again. */
  let outdatedStamp: number | undefined;
  return {
    bootId: existsSync(BOOT_ID) ? readFileSync(BOOT_ID, 'utf8').trim() : randomUUID(),
    uptime: () => Math.round(uptime() * SECOND),
    verdict(since, now) {
      // systemd-timesyncd has this folder while it runs, and touches the file at each synchronisation.
      const file = join(systemdFolder, 'timesync', 'synchronized');
      if (existsSync(join(systemdFolder, 'timesync'))) {
        const stamp = existsSync(file) ? statSync(file, { throwIfNoEntry: false })?.mtimeMs : undefined;
        if (stamp === undefined) return 'unsynchronised';
        if (stamp > now + SECOND) outdatedStamp = stamp;
        return stamp >= since - SECOND && stamp !== outdatedStamp ? 'synchronised' : 'unsynchronised';
      }
      return existsSync(join(systemdFolder, 'system')) ? askKernelFlag(timedatectl) : 'unknown';
    },
  };
}

/** The flag is also down where no time service is enabled, which says nothing against a battery clock. */
function askKernelFlag(timedatectl: string): Promise<Verdict> {
  return new Promise<Verdict>((resolve) => {
    const child = execFile(timedatectl, ['show'], { timeout: 10 * SECOND }, (_error, output) => {
      if (/^NTPSynchronized=yes$/m.test(output)) resolve('synchronised');
      else resolve(/^NTP=yes$/m.test(output) ? 'unsynchronised' : 'unknown');
    });
    child.unref();
  }).catch(() => 'unknown');
}
