import { expect, test } from 'vitest';
import { createTrainer } from '../../../agent/learning/trainer.ts';

const running = (script, options = {}) => createTrainer({ command: [process.execPath, ['-e', script]], ...options });
const order = (more = {}) => ({ job: () => ({}), onProgress() {}, signal: new AbortController().signal, ...more });

test('jobs run one at a time, at the lowest priority', async () => {
  const trainer = running(`const from = Date.now();
    process.stdin.resume().on('end', () => console.log(JSON.stringify({ outcome: { from, to: Date.now(), nice: os.getPriority() } })))`);
  const [first, second] = await Promise.all([trainer.run(order()), trainer.run(order())]);
  expect(second.from).toBeGreaterThanOrEqual(first.to);
  expect(first.nice).toBe(19);
});

test('a crash, a hang and a missing program each end in a reason', async () => {
  await expect(running('process.kill(process.pid, "SIGKILL")').run(order())).rejects.toThrow(/ended by SIGKILL/);
  await expect(running('for (;;);', { longestSilence: 200 }).run(order())).rejects.toThrow(/no progress for 200 ms/);
  await expect(createTrainer({ command: ['/nowhere', []] }).run(order())).rejects.toThrow(/could not run/);
});

test('a job that is given up ends its process', async () => {
  const control = new AbortController();
  let pid = 0;
  const onProgress = (share) => {
    pid = share;
    control.abort();
  };
  const trainer = running('console.log(JSON.stringify({ share: process.pid })); for (;;);');
  await expect(trainer.run(order({ signal: control.signal, onProgress }))).rejects.toThrow();
  expect(() => process.kill(pid, 0)).toThrow(/ESRCH/);
});
