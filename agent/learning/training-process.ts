import { json } from 'node:stream/consumers';
import { SECOND } from '../../foundation/duration.ts';
import type { Job, Message } from './job.ts';
import { trainFromStore } from './train-from-store.ts';

/** Reads a job from stdin, and writes its progress and outcome to stdout. */
export async function serveJob(): Promise<void> {
  const agent = process.ppid;
  // Ctrl-C and systemd signal the whole group. The agent then ends this process, and knows that nothing failed.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
  const send = (message: Message): void => void process.stdout.write(`${JSON.stringify(message)}\n`);
  let reportedAt = 0;
  const outcome = trainFromStore((await json(process.stdin)) as Job, (share) => {
    if (performance.now() - reportedAt < SECOND) return;
    reportedAt = performance.now();
    // An agent that was killed could not end this process.
    if (process.ppid !== agent) process.exit(1);
    send({ share });
  });
  send({ outcome });
}
