import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Dispatcher } from '../../../agent/remote/dispatcher.ts';
import { InputError } from '../../../foundation/errors.ts';
import { quietLog } from '../../rigs/agent-parts.ts';

function gateway(handlers) {
  const replies = [];
  async function reply(payload) {
    replies.push(JSON.parse(payload));
    return { kind: 'acknowledged' };
  }
  const dispatcher = new Dispatcher({ uplink: 'office', handlers, turn: async () => {}, reply, log: quietLog });
  const send = (request) => dispatcher.receive(Buffer.from(JSON.stringify(request)));
  async function ask(request) {
    send(request);
    await dispatcher.settled();
    return replies.at(-1);
  }
  return { dispatcher, replies, send, ask };
}

test('a repeated request is answered alike and carried out once', async () => {
  let count = 0;
  const { ask } = gateway({ order: () => ++count });
  for (const [id, result] of [
    ['a', 1],
    ['a', 1],
    ['b', 2],
  ])
    expect(await ask({ id, request: 'order' })).toEqual({ id, result });
});

test('only the words of a foreseen error leave the site', async () => {
  const { ask } = gateway({
    known: () => Promise.reject(new InputError('No such monitor.')),
    broken: () => JSON.parse('password: hunter2'),
    huge: () => 'x'.repeat(300_000),
  });
  expect((await ask({ id: '1', request: 'known' })).error).toBe('No such monitor.');
  expect((await ask({ id: '2', request: 'broken' })).error).toBe("The request failed. The gateway's log says why.");
  expect(await ask({ id: '3', request: 'huge' })).toMatchObject({ code: 'too-large' });
});

test('a flood of reads costs a bounded reply, and keeps no order out', async () => {
  const { dispatcher, replies, send, ask } = gateway({ read: () => 'x'.repeat(200_000), order: () => 'done' });
  for (let round = 0; round < 5; round++) {
    for (let index = 0; index < 2000; index++) send({ id: `${round}-${index}`, request: 'read' });
    await dispatcher.settled();
  }
  expect(JSON.stringify(replies).length).toBeLessThan(2_300_000);
  expect(replies.at(-1)).toMatchObject({ code: 'limit' });
  expect(await ask({ id: 'o', request: 'order' })).toEqual({ id: 'o', result: 'done' });
});

test('what is no request gets no answer', async () => {
  const { dispatcher, replies } = gateway({});
  const payloads = fc.oneof(fc.uint8Array(), fc.json());
  fc.assert(
    fc.property(payloads, (payload) => dispatcher.receive(Buffer.from(payload))),
    { seed: 1 },
  );
  await dispatcher.settled();
  expect(replies).toEqual([]);
});
