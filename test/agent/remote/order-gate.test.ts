import { sign } from 'node:crypto';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { Config } from '../../../agent/config/config.ts';
import { askSigned } from '../../../agent/fleet/office/signed.ts';
import { Allowance } from '../../../agent/remote/allowance.ts';
import { Dispatcher } from '../../../agent/remote/dispatcher.ts';
import { remoteHandlers } from '../../../agent/remote/handlers.ts';
import { signOrder } from '../../../agent/remote/order-format.ts';
import { OrderGate } from '../../../agent/remote/order-gate.ts';
import { updateSiteOf } from '../../../agent/remote/order-keys.ts';
import { ORDERS, type OrderKind } from '../../../agent/remote/orders.ts';
import { fingerprintOf, readPrivateKey, readPublicKey, writeKeyPair } from '../../../agent/updates/keys.ts';
import { manifestSchema } from '../../../agent/updates/manifest.ts';
import { signHead } from '../../../agent/updates/release-head.ts';
import type { UpdateSite } from '../../../agent/updates/site.ts';
import { changeState } from '../../../agent/updates/state.ts';
import { HOUR, MINUTE } from '../../../foundation/duration.ts';
import { InputError } from '../../../foundation/errors.ts';
import { quietLog } from '../../rigs/agent-parts.ts';
import { scratchFolder } from '../../rigs/picket.ts';

function setUp() {
  const dataDir = scratchFolder();
  const [release, operator, stranger] = ['release', 'operator', 'stranger'].map((name) => {
    writeKeyPair(join(dataDir, name));
    return { key: readPrivateKey(join(dataDir, `${name}.key`)), pub: readPublicKey(join(dataDir, `${name}.pub`)) };
  });
  const updates = { trustedKeys: [release.pub], operatorKeys: [operator.pub] };
  const config = { gateway: { id: 'ps-1', dataDir }, updates } as unknown as Config;
  const done: unknown[] = [];
  const journal: string[] = [];
  const clock = { now: 5000 };
  const parts = {
    config: () => config,
    report: (type: string, message: string) => void journal.push(`${type} ${message}`),
    operate(request: { target: string }) {
      if (request.target === 'nothing') throw new InputError('No such monitor.');
      return `Done ${done.push(request)}.`;
    },
  };
  const start = () => new OrderGate(parts as never, () => clock.now);
  const gate = start();
  const order = (changes = {}, { key } = operator) =>
    signOrder({ gateway: 'ps-1', nonce: gate.nonce(), order: 'ack', fields: { by: 'ana' }, ...changes }, key);
  function rotate(trust: string[], revoke: string[]) {
    const manifest = manifestSchema.parse({ version: '1.0.0', arch: 'x64', runtime: 'any', parts: [], trust, revoke });
    const head = signHead(manifest, release.key).toString('base64');
    changeState(updateSiteOf(config) as UpdateSite, (state) => state.rotations.push(head));
  }
  return { gate, parts, start, order, rotate, done, journal, clock, release, operator, stranger };
}

test('an order is carried out, and journalled with who gave it and with which key', async () => {
  const { gate, order, done, journal, operator } = setUp();
  expect(await gate.take(order({ fields: { by: 'ana', action: 'relearn' } }))).toBe('Done 1.');
  expect(done).toEqual([{ by: 'ana', action: 'ack' }]);
  expect(journal).toEqual([
    `order.done The order "ack" by ana with key ${fingerprintOf(operator.pub)} was carried out: Done 1.`,
  ]);
});

test('copies of an order get the first answer, good or bad, and do nothing', async () => {
  const { gate, order, done, journal } = setUp();
  const [good, bad] = [order(), order({ fields: { target: 'nothing' } })];
  expect(await Promise.all([gate.take(good), gate.take(good)])).toEqual(['Done 1.', 'Done 1.']);
  await expect(gate.take(bad)).rejects.toThrow('No such monitor');
  await expect(gate.take(bad)).rejects.toThrow('No such monitor');
  expect(done).toHaveLength(1);
  expect(journal.map((line) => line.split(' ')[0])).toEqual(['order.done', 'order.failed']);
});

test('an order is refused once its nonce has expired, or after a restart', async () => {
  const { gate, start, order, done, clock } = setUp();
  const [used, unused] = [order(), order()];
  await gate.take(used);
  await expect(start().take(used)).rejects.toThrow('replay');
  clock.now += 2 * MINUTE;
  await expect(gate.take(used)).rejects.toThrow('replay');
  await expect(gate.take(unused)).rejects.toThrow('too late');
  expect(done).toHaveLength(1);
});

test('a nonce serves one order, and cannot be made younger', async () => {
  const { gate, order, clock } = setUp();
  const nonce = gate.nonce();
  await gate.take(order({ nonce }));
  await expect(gate.take(order({ nonce, order: 'relearn' }))).rejects.toThrow('used for another order');
  clock.now = 905_000;
  await expect(gate.take(order({ nonce: `90${nonce}` }))).rejects.toThrow('too late');
});

test('an unsigned, re-addressed, unknown or wrongly signed order is refused and journalled', async () => {
  const { gate, order, done, journal, operator, stranger } = setUp();
  const { text } = order();
  const cases = [
    [{ text }, 'not signed'],
    [JSON.parse(text), 'not signed'],
    [order({ gateway: 'ps-2' }), 'another gateway'],
    [order({ order: 'constructor' }), 'no such order'],
    [order({ fields: 1 }), 'of a form'],
    [order({}, stranger), 'matches no key'],
    [{ text, signature: sign(null, Buffer.from(text), operator.key).toString('base64') }, 'matches no key'],
  ] as const;
  for (const [envelope, reason] of cases) await expect(gate.take(envelope)).rejects.toThrow(reason);
  expect(journal.filter((line) => line.startsWith('order.refused'))).toHaveLength(cases.length);
  expect(done).toEqual([]);
});

test('no change to the text of an order passes', async () => {
  const { gate, order, done } = setUp();
  const { text, signature } = order();
  const change = fc.asyncProperty(fc.nat(text.length - 1), fc.string({ maxLength: 3 }), async (at, put) => {
    const altered = text.slice(0, at) + put + text.slice(at + 1);
    fc.pre(altered !== text);
    await expect(gate.take({ text: altered, signature })).rejects.toThrow('matches no key');
  });
  await fc.assert(change, { seed: 1 });
  expect(done).toEqual([]);
});

test("an operator's key cannot give an order that needs a release key", async () => {
  const { gate, order, release } = setUp();
  const table = ORDERS as Record<string, OrderKind>;
  table.secret = { needs: 'release', carryOut: () => ({ secret: 1 }) };
  onTestFinished(() => void delete table.secret);
  await expect(gate.take(order({ order: 'secret' }))).rejects.toThrow('needs a release key');
  expect(await gate.take(order({ order: 'secret' }, release))).toEqual({ secret: 1 });
});

test('a key that a release revoked is refused, and one that it trusted is taken', async () => {
  const { gate, order, rotate, release, operator, stranger } = setUp();
  rotate([stranger.pub], [release.pub, operator.pub]);
  await expect(gate.take(order({}, release))).rejects.toThrow('revoked');
  await expect(gate.take(order({}, operator))).rejects.toThrow('revoked');
  expect(await gate.take(order({}, stranger))).toBe('Done 1.');
});

test('a flood costs ten journal rows an hour, is counted, and spoils no nonce', async () => {
  const { gate, order, journal, clock } = setUp();
  const genuine = order();
  for (let count = 0; count < 1000; count++) await gate.take({ text: gate.nonce() }).catch(() => {});
  expect(journal).toHaveLength(10);
  expect(await gate.take(genuine)).toBe('Done 1.');
  clock.now += HOUR;
  await gate.take({}).catch(() => {});
  expect(journal.at(-1)).toContain('990 earlier refusals');
});

test('junk that fills the queues and spends the allowances keeps no signed order out', async () => {
  const { parts, operator, stranger, done } = setUp();
  const replies = new Map();
  const reply = async (payload) => {
    replies.set(JSON.parse(payload).id, JSON.parse(payload));
    return { kind: 'acknowledged' };
  };
  const handlers = remoteHandlers(parts);
  const dispatcher = new Dispatcher({ uplink: 'office', handlers, turn: async () => {}, reply, log: quietLog });
  const send = (request) => dispatcher.receive(Buffer.from(JSON.stringify(request)));
  const forged = signOrder({ gateway: 'ps-1', nonce: '', order: 'ack', fields: {} }, stranger.key);
  const misaddressed = signOrder({ gateway: 'ps-2', nonce: '', order: 'ack', fields: {} }, operator.key);
  let count = 0;
  function flood() {
    for (const request of ['nonce', 'order'])
      for (const fields of [{}, forged, misaddressed])
        for (let copy = 0; copy < 8; copy++) send({ id: `${request}${count++}`, request, ...fields });
  }
  // One reply spends the allowance, far beyond what refills during the test.
  const { spend } = Allowance.prototype;
  const dear = vi.spyOn(Allowance.prototype, 'spend').mockImplementation(function (amount) {
    spend.call(this, amount > 1 ? 1e9 : amount);
  });
  onTestFinished(() => dear.mockRestore());
  flood();
  await dispatcher.settled();
  const limited = [...replies.values()].filter(({ code }) => code === 'limit').map(({ id }) => id.slice(0, 5));
  expect(new Set(limited)).toEqual(new Set(['nonce', 'order']));

  async function ask(_gateway, request, fields) {
    flood();
    send({ id: request, request, ...fields });
    await dispatcher.settled();
    return replies.get(request)?.result;
  }
  expect(await askSigned({ ask }, 'ps-1', operator.key, 'ack')).toBe('Done 1.');
  expect(done).toHaveLength(1);
});
