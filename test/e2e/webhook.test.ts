import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { startReceiver } from '../agent/uplinks/webhook-receiver.ts';
import { levelSite } from '../rigs/level-site.ts';
import { picket, startPicket, until } from '../rigs/picket.ts';

test('an alarm that waited through an outage and a kill arrives signed, and says that it has cleared', async () => {
  let level = 5;
  const key = Buffer.alloc(32, 7);
  const receiver = await startReceiver(() => 503);
  const pager = `{ type: webhook, url: "${receiver.url}", secret: "${key.toString('base64')}", minPriority: high }`;
  const config = await levelSite(() => level, `uplinks:\n  pager: ${pager}`);
  const first = startPicket(['run', '-c', config]);
  await until(() => receiver.posts.length > 0);
  level = 1;
  await until(async () => (await picket(['events', '-c', config, '--json'])).stdout.includes('alarm.cleared'));
  const shown = await Promise.all([['status', '--json'], ['check']].map((args) => picket([...args, '-c', config])));
  expect(shown[0].stdout).toContain('HTTP 503');
  first.kill('SIGKILL');
  expect(JSON.stringify([shown, await first.exited])).not.toContain('t0ken');

  receiver.reply = () => 200;
  const second = startPicket(['run', '-c', config]);
  await until(() => receiver.taken.length >= 2);
  expect(receiver.taken.map((body) => JSON.parse(body))).toMatchObject([
    { type: 'alarm.raised', clearedSince: true, message: expect.stringContaining('It has cleared since.') },
    { type: 'alarm.cleared' },
  ]);
  const { headers, body } = receiver.posts.at(-1);
  const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
  expect(headers['webhook-signature']).toBe(`v1,${createHmac('sha256', key).update(signed).digest('base64')}`);
  second.kill('SIGTERM');
  expect((await second.exited).code).toBe(0);
});
