// `npm run test:systemd -- [DEB]`: the package's life under a real systemd, on an emulated machine.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf } from '../../foundation/errors.ts';
import { unpackDebian } from './debian.ts';
import { Guest, writeInitrd } from './guest.ts';
import { makePayload } from './payload.ts';
import { STEPS } from './steps.ts';

/** Stops at the first failure, since each step builds on the last. */
async function runSteps(guest: Guest): Promise<boolean> {
  for (const [name, step] of Object.entries(STEPS)) {
    const started = performance.now();
    try {
      await step(guest);
    } catch (error) {
      console.log(`FAIL ${name}\n${messageOf(error)}`);
      return false;
    }
    console.log(`PASS ${name} (${Math.round((performance.now() - started) / 1000)} s)`);
  }
  return true;
}

async function runTrial(workFolder: string, consoleLog: string, deb?: string): Promise<boolean> {
  const { kernel, root } = unpackDebian(join(tmpdir(), 'picket-systemd-trial-debian'));
  const initrd = join(workFolder, 'initrd');
  writeInitrd([root, join(import.meta.dirname, 'overlay'), makePayload(workFolder, deb)], initrd);
  const guest = new Guest(kernel, initrd, consoleLog);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => guest.stop());
  console.log(`The guest's journal is in ${consoleLog}`);
  return runSteps(guest).finally(() => guest.stop());
}

const deb = process.argv[2] && resolve(process.env.INIT_CWD ?? '.', process.argv[2]);
const workFolder = mkdtempSync(join(tmpdir(), 'picket-systemd-trial-'));
try {
  process.exitCode = (await runTrial(workFolder, `${workFolder}.log`, deb)) ? 0 : 1;
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
} finally {
  rmSync(workFolder, { recursive: true });
}
