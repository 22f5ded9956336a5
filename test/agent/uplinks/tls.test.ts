import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { YamlSource } from '../../../agent/config/yaml-source.ts';
import { readUplinks } from '../../../agent/uplinks/section.ts';
import { startUplink } from '../../../agent/uplinks/start.ts';
import { memoryJournal } from '../../rigs/memory-journal.ts';
import { type Mosquitto, makeCertificate, startMosquitto } from '../../rigs/mosquitto.ts';
import { freePort, until } from '../../rigs/picket.ts';
import { startRelay } from '../../rigs/relay.ts';

vi.setConfig({ testTimeout: 40_000 });

const ALL = 'ca: ca.crt, cert: gateway.crt, key: gateway.key';
let broker: Mosquitto;
let port: number;
const file = (name) => join(broker.folder, name);
const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd: broker.folder, stdio: 'pipe' });

beforeAll(async () => {
  broker = await startMosquitto();
  port = await freePort();
  for (const [name, issuer] of [['ca'], ['stranger'], ['broker', 'ca'], ['gateway', 'ca']])
    makeCertificate(broker.folder, name, issuer);
  openssl('x509 -in ca.crt -outform der -out ca.cer');
  openssl('pkey -in gateway.key -aes128 -passout pass:word -out locked.key');
  const both = `\ufeff${readFileSync(file('gateway.key'))}${readFileSync(file('gateway.crt'))}`;
  writeFileSync(file('both.pem'), both.replaceAll('\n', '\r\n'));
  const files = `cafile ${file('ca.crt')}\ncertfile ${file('broker.crt')}\nkeyfile ${file('broker.key')}`;
  await broker.restart(`listener ${port} 127.0.0.1\n${files}\nrequire_certificate true`);
});
afterAll(() => broker.close());

function read(url, keys) {
  writeFileSync(file('picket.yaml'), `uplinks:\n  office: { type: mqtt, url: "${url}", ${keys} }\n`);
  const source = new YamlSource(file('picket.yaml'));
  return source.finish(readUplinks(source))[0];
}

async function start(url, keys) {
  const journal = memoryJournal();
  journal.append();
  const uplink = await startUplink(read(url, keys), journal.parts);
  onTestFinished(() => uplink.stop());
  return { journal, uplink };
}

test.each([ALL, 'ca: ca.cer, cert: both.pem', `${ALL}, protocol: 3.1.1`, `${ALL}, protocol: 5`])(
  'with %s, events arrive and every byte of TLS is counted',
  async (keys) => {
    const relay = await startRelay(port);
    const { journal, uplink } = await start(`mqtts://localhost:${relay.port}`, keys);
    await until(() => journal.cursor === 1);
    // Packets follow the event, and the meter counts each only when the broker has answered it.
    const uncounted = ({ sent, received }) => relay.bytes - sent - received;
    await expect.poll(() => uncounted(uplink.health().usage), { timeout: 25_000 }).toBe(0);
  },
);

test.each([
  ['localhost', 'cert: both.pem', /not from a trusted authority/],
  ['localhost', 'ca: stranger.crt, cert: both.pem', /not from a trusted authority/],
  ['127.0.0.1', ALL, /for another name/],
  ['localhost', 'ca: ca.crt', /client certificate|"cert"/],
  ['localhost', 'ca: ca.crt, cert: stranger.crt, key: stranger.key', /"cert"/],
])('connecting to %s with %s names the cause', async (host, keys, cause) => {
  const { journal, uplink } = await start(`mqtts://${host}:${port}`, keys);
  await until(() => cause.test(uplink.health().problem));
  expect(journal.cursor).toBe(0);
});

test('TLS to a plain port, or to a closed one, names the cause', async () => {
  const plain = await start(`mqtts://localhost:${broker.port}`, ALL);
  expect(await until(() => plain.uplink.health().problem)).toMatch(/port in "url"/);
  const closed = await start(`mqtts://127.0.0.1:${await freePort()}`, ALL);
  expect(await until(() => closed.uplink.health().problem)).toMatch(/nothing is listening/);
});

test.each([
  ['mqtt://host', 'ca: ca.crt', /does not use TLS/],
  ['mqtts://host', 'ca: absent.crt', /Cannot read .*absent.crt/],
  ['mqtts://host', 'ca: ca.key', /no readable certificate/],
  ['mqtts://host', 'key: gateway.key', /needs "cert"/],
  ['mqtts://host', 'cert: gateway.crt', /no readable private key/],
  ['mqtts://host', 'cert: gateway.crt, key: stranger.key', /not the key of/],
  ['mqtts://host', 'cert: gateway.crt, key: locked.key', /passphrase/],
])('%s with %s is refused when the config is read', (url, keys, message) => {
  expect(() => read(url, keys)).toThrow(message);
});
