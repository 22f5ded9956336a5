import { expect, onTestFinished, test } from 'vitest';
import { QueryLane } from '../../../../agent/web/history/query-lane.ts';
import { until } from '../../../rigs/picket.ts';

/** Answers with its priority, unless the query tells it to hang or to die in the middle of a line. */
const SCRIPT = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  if (line.includes('hang')) for (;;);
  if (line.includes('die')) process.stdout.write('={"ha', () => process.exit(3));
  else console.log('=' + require('os').getPriority());
})`;
const never = () => new AbortController().signal;

function laneOf(options = {}) {
  const stopping = new AbortController();
  onTestFinished(() => stopping.abort());
  return new QueryLane('', stopping.signal, { command: [process.execPath, ['-e', SCRIPT]], ...options });
}

test('queries share one process of the lowest priority, which ends when idle', async () => {
  const lane = laneOf({ keptFor: 50 });
  expect(await lane.ask('story', 'a', never())).toBe(19);
  const { pid } = lane;
  await lane.ask('story', 'b', never());
  expect(lane.pid).toBe(pid);
  await until(() => lane.pid === undefined);
  expect(await lane.ask('story', 'c', never())).toBe(19);
});

test('a query that is abandoned, or whose process dies, does not hold up the next', async () => {
  const lane = laneOf();
  const client = new AbortController();
  const answers = Promise.allSettled([
    lane.ask('story', 'hang', client.signal),
    lane.ask('story', 'die', never()),
    lane.ask('story', 'a', never()),
  ]);
  client.abort();
  expect((await answers).map(({ value, reason }) => value ?? reason.message)).toEqual([
    'The client has gone.',
    expect.stringContaining('exit code 3'),
    19,
  ]);
});

test('a query has a time limit, and the queue a length', async () => {
  await expect(laneOf({ longest: 100 }).ask('story', 'hang', never())).rejects.toThrow('took more than');
  const lane = laneOf();
  const answers = await Promise.allSettled(Array.from({ length: 40 }, () => lane.ask('story', 'a', never())));
  expect(answers.filter(({ reason }) => reason?.message.startsWith('Too many'))).toHaveLength(7);
});
