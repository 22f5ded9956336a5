// A null-modem cable between two ptys, made by socat. Call it inside a test.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, startProgram, until } from './picket.ts';

export interface PtyPair {
  /** The end that Picket opens. */
  readonly gateway: string;
  /** The end that the instrument opens. */
  readonly instrument: string;
  /** Hangs up both ends and removes their paths, as pulling a USB adapter does. */
  unplug(): Promise<void>;
}

/** A pair made again in the same folder has the same paths, as an adapter under /dev/serial/by-id has. */
export async function startPtyPair(folder = scratchFolder()): Promise<PtyPair> {
  const gateway = join(folder, 'gateway');
  const instrument = join(folder, 'instrument');
  const socat = startProgram('socat', [`pty,raw,echo=0,link=${gateway}`, `pty,raw,echo=0,link=${instrument}`]);
  await until(() => existsSync(gateway) && existsSync(instrument));
  return {
    gateway,
    instrument,
    async unplug() {
      socat.kill('SIGTERM');
      await socat.exited;
    },
  };
}
