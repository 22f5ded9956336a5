import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { systemClock } from '../../../agent/clock.ts';
import { YamlSource } from '../../../agent/config/yaml-source.ts';
import { readWebhook } from '../../../agent/uplinks/webhook/config.ts';
import { retryAfter, signature } from '../../../agent/uplinks/webhook/sender.ts';
import { fillTemplate } from '../../../agent/uplinks/webhook/template.ts';
import { startWebhookUplink } from '../../../agent/uplinks/webhook/uplink.ts';
import { configFile } from '../../rigs/agent-parts.ts';
import { memoryJournal } from '../../rigs/memory-journal.ts';
import { scratchFolder, until } from '../../rigs/picket.ts';
import { startReceiver } from './webhook-receiver.ts';

function read(settings) {
  const source = new YamlSource(configFile(JSON.stringify({ uplinks: { pager: { type: 'webhook', ...settings } } })));
  return source.finish(readWebhook(source, 'pager'));
}

function start(settings, journal = memoryJournal(), saved = new Map()) {
  const states = { load: (name) => saved.get(name), save: (name, state) => saved.set(name, state) };
  const uplink = startWebhookUplink(read(settings), { ...journal.parts, states, clock: systemClock() });
  onTestFinished(uplink.stop);
  const add = (extra = {}, count = 1) =>
    journal.append(count, { type: 'note', time: new Date().toISOString(), ...extra });
  return { uplink, journal, saved, add };
}
const seqs = (bodies) => bodies.map((body) => JSON.parse(body).seq);

test('the signature is that of the Standard Webhooks reference vector', () => {
  const { secret } = read({ url: 'https://a.example', secret: 'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw' });
  const post = { id: 'msg_p5jXN8AQM9LWM0D4loKWxJek', body: '{"test": 2432232314}' };
  expect(signature(secret, post, 1614265330)).toBe('v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=');
});

test('a backlog arrives in order after Retry-After, under the same key, and its bytes are counted', async () => {
  const receiver = await startReceiver((_, response) => {
    if (receiver.posts.length > 1) return 200;
    response.writeHead(429, { 'retry-after': '1' }).end();
  });
  const { journal, add, uplink } = start({ url: receiver.url, headers: { Authorization: 'Bearer x' } });
  add({}, 50);
  await until(() => receiver.posts.length > 0);
  add();
  await until(() => journal.cursor === 51);
  const [first, second] = receiver.posts;
  expect(second.at - first.at).toBeGreaterThan(990);
  for (const post of [first, second])
    expect(post.headers).toMatchObject({ 'idempotency-key': 'j-1', authorization: 'Bearer x' });
  expect(seqs(receiver.taken)).toEqual(Array.from({ length: 51 }, (_, index) => index + 1));
  expect(uplink.health().usage.sent / 52).toBeGreaterThan(250);
  expect(uplink.health().usage.sent / 52).toBeLessThan(600);
});

test("Retry-After is bounded, and a date is read by the receiver's clock", () => {
  expect(retryAfter({ 'retry-after': '999999999' })).toBe(3_600_000);
  expect(retryAfter({ 'retry-after': 'soon' })).toBeUndefined();
  expect(retryAfter({ 'retry-after': 'Mon, 01 Jan 2001 00:00:30 GMT', date: 'Mon, 01 Jan 2001 00:00:00 GMT' })).toBe(
    30_000,
  );
});

test.each([
  ['a redirect', (_, response) => void response.writeHead(307, { location: '/elsewhere' }).end(), 'redirect'],
  ['silence', () => undefined, 'no answer within'],
  ['a hang-up', (_, response) => void response.destroy(), 'reset'],
])('%s is no delivery, and is reported without the path', async (_, reply, cause) => {
  const receiver = await startReceiver(reply);
  const { journal, add, uplink } = start({ url: receiver.url, timeout: '300ms' });
  add();
  await until(() => uplink.health().problem?.includes(cause));
  expect(journal.cursor).toBe(0);
  expect(receiver.posts.map(({ path }) => path)).not.toContain('/elsewhere');
  expect(journal.logged.join()).not.toContain('t0ken');
  receiver.reply = () => 200;
  await until(() => journal.cursor === 1);
});

test('an endless reply is cut off, and its status counts', async () => {
  const receiver = await startReceiver((_, response) => void response.write(Buffer.alloc(100_000)));
  const { journal, add } = start({ url: receiver.url, timeout: '10m' });
  add({}, 2);
  await until(() => journal.cursor === 2);
  expect(receiver.posts).toHaveLength(2);
});

test('a refused event lets later ones by, stays reported, and is offered again after a restart', async () => {
  const receiver = await startReceiver((body) => (body.includes('odd') ? 422 : 200));
  const { journal, add, uplink, saved } = start({ url: receiver.url });
  add({ message: 'odd' }, 2);
  add();
  await until(() => journal.cursor === 3);
  expect(uplink.health().problem).toContain('#1, #2');
  await uplink.stop();
  receiver.reply = () => 200;
  const again = start({ url: receiver.url }, journal, saved);
  await until(() => !again.uplink.health().problem);
  expect(seqs(receiver.taken)).toEqual([3, 1, 2]);
});

test('a receiver that refuses everything loses nothing', async () => {
  const receiver = await startReceiver(() => 400);
  const { journal, add } = start({ url: receiver.url });
  add({}, 3);
  await until(() => receiver.posts.length >= 6);
  expect(journal.cursor).toBe(0);
  receiver.reply = () => 200;
  await until(() => journal.cursor === 3);
  expect(seqs(receiver.taken)).toEqual([1, 2, 3]);
});

test('the filter passes a raise with its clear, and a late raise says whether it has cleared', async () => {
  const receiver = await startReceiver();
  const { journal, add } = start({
    url: receiver.url,
    minPriority: 'High',
    contentType: 'text/plain',
    body: '{{ state }}: {{message}}',
  });
  const time = new Date(Date.now() - 3 * 3_600_000).toISOString();
  journal.alarms.push({ monitor: 'b', alarm: '2' });
  add({ type: 'alarm.raised', monitor: 'c', alarm: '3', priority: 'low' }, 200);
  add({ type: 'alarm.raised', monitor: 'a', alarm: '1', priority: 'high', message: 'Up', time });
  add({ type: 'alarm.cleared', monitor: 'a', alarm: '1', priority: 'high', message: 'Down' });
  add({ type: 'alarm.raised', monitor: 'b', alarm: '2', priority: 'critical', message: 'Hot', time });
  add();
  await until(() => journal.cursor === 204);
  expect(receiver.taken).toEqual([
    'cleared since: Up (Sent 3 h late. It has cleared since.)',
    'cleared: Down',
    'raised: Hot (Sent 3 h late. It still stands.)',
  ]);
});

test('a private authority is trusted only when named', async () => {
  const cwd = scratchFolder();
  const request =
    'req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', request.split(' '), { cwd, stdio: 'ignore' });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(cwd, name)));
  const receiver = await startReceiver(undefined, { key, cert });
  const wary = start({ url: receiver.url });
  wary.add();
  expect(await until(() => wary.uplink.health().problem)).toContain('"ca"');
  const trusting = start({ url: receiver.url, ca: join(cwd, 'cert') });
  trusting.add();
  await until(() => trusting.journal.cursor === 1);
  expect(receiver.posts).toHaveLength(1);
});

test('any text stays text in a template', () => {
  const check = (message) => {
    expect(JSON.parse(fillTemplate('{"a":"{{message}}"}', 'application/json', { message }))).toEqual({ a: message });
    const form = fillTemplate('a={{message}}', 'application/x-www-form-urlencoded', { message });
    expect([...new URLSearchParams(form)]).toEqual([['a', message]]);
  };
  fc.assert(fc.property(fc.string({ unit: 'binary' }), check), { seed: 1, examples: [['"\\\n&b={{id}}$&']] });
});

test.each([
  [{ url: 'http://a.example/t0ken' }, 'allowHttp'],
  [{ url: 'https://me:t0ken@a.example' }, 'Authorization'],
  [{ url: 'a.example/t0ken' }, 'https://host/path'],
  [{ secret: 't0ken' }, 'base64'],
  [{ headers: { A: 't0ken\nB: c' } }, 'one line'],
  [{ headers: { 'Content-Length': '1' } }, 'itself'],
  [{ body: '{"key": "t0ken", "text": {{message}}}' }, 'double quotes'],
  [{ body: '{"text": "{{mesage}}"}' }, 'Did you mean "message"'],
])('the mistake in %j is named without its secret', (settings, advice) => {
  const attempt = () => read({ url: 'https://a.example', ...settings });
  expect(attempt).toThrow(advice);
  expect(attempt).not.toThrow('t0ken');
});

test('events of a renewed journal, whose numbers start again, are each sent once', async () => {
  const receiver = await startReceiver();
  const { journal, add } = start({ url: receiver.url });
  add({ seq: 1 });
  add({ seq: 1 });
  add({ seq: 2 });
  await until(() => journal.cursor === 3);
  expect(seqs(receiver.taken)).toEqual([1, 1, 2]);
});
