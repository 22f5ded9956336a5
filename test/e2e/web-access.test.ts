import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { connect, createServer } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { openPage, PHONE } from '../rigs/chromium.ts';
import { makeCertificate } from '../rigs/mosquitto.ts';
import { freePort, picket, scratchFolder, startPicket, until } from '../rigs/picket.ts';

const PASSWORD = 'pump: hüs 7';
const JSON_TYPE = { 'content-type': 'application/json' };
const MAINTENANCE = JSON.stringify({ action: 'maintenance', for: '1h', by: 'kim' });
const basic = (password) => ({ authorization: `Basic ${Buffer.from(`any:${password}`).toString('base64')}` });

/** A gateway whose one device never answers. PORT in `web` stands for a free port. */
async function run(web = '{ listen: "127.0.0.1:PORT" }', { cwd = scratchFolder(), port = 0 } = {}) {
  port ||= await freePort();
  const configure = (section) =>
    writeFileSync(
      join(cwd, 'picket.yaml'),
      `gateway: { id: pump7, dataDir: data }
buses: { line: { type: modbus-rtu, path: ${cwd}/no-port } }
devices: { radar: { bus: line, unitId: 1, every: 200ms, points: { level: { table: holding, address: 0 } } } }
web: ${section.replace('PORT', port)}`,
    );
  configure(web);
  const options = { cwd, env: { PAGE_PASSWORD: PASSWORD } };
  const agent = startPicket(['run', '-c', 'picket.yaml'], options);
  await until(() => agent.stderr.includes('is running'));
  const command = async (...args) => {
    const { stdout, stderr } = await picket([...args, '-c', 'picket.yaml'], options);
    return stdout + stderr;
  };
  const reload = async (section) => {
    const before = agent.stderr.length;
    configure(section);
    agent.kill('SIGHUP');
    await until(() => agent.stderr.slice(before).includes('was reloaded'));
  };
  const ask = async (path, headers = {}, body = undefined) => {
    const request = http.request({
      host: '127.0.0.1',
      port,
      path,
      headers,
      method: body ? 'POST' : 'GET',
      agent: false,
    });
    const [response] = await once(request.end(body), 'response');
    return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
  };
  const statusOf = async (...request) => (await ask(...request)).status;
  return { agent, port, url: `http://127.0.0.1:${port}/`, command, reload, ask, statusOf };
}

test('an action reaches the journal, unless another site or name sent it', async () => {
  const { ask, statusOf, command, port } = await run('{ listen: "127.0.0.1:PORT", hosts: [Pump7.example] }');
  const post = (headers, body = MAINTENANCE) => statusOf('/api/actions', { ...JSON_TYPE, ...headers }, body);
  expect(await post({ origin: 'http://other.example' })).toBe(403);
  expect(await post({ origin: 'null' })).toBe(403);
  expect(await post({ origin: `http://127.0.0.1:${port + 1}` })).toBe(403);
  expect(await post({ 'sec-fetch-site': 'same-site' })).toBe(403);
  expect(await post({ 'content-type': 'text/plain' })).toBe(415);
  expect(await post({ host: 'other.example', origin: 'http://other.example' })).toBe(421);
  expect(await statusOf('/api/status', { host: '127.0.0.1.other.example' })).toBe(421);
  expect(await statusOf('/api/status', { 'sec-fetch-site': 'cross-site' })).toBe(403);
  expect(await command('events')).not.toContain('kim');

  for (const host of ['localhost:9000', '[::1]:9000', '192.0.2.7', hostname(), 'pump7.example:443']) {
    expect(await statusOf('/api/status', { host }), host).toBe(200);
  }
  expect(await statusOf('/', { 'sec-fetch-site': 'cross-site' })).toBe(200);
  const tunnel = { host: 'localhost:9000', origin: 'http://localhost:9000', ...JSON_TYPE };
  expect(JSON.parse((await ask('/api/actions', tunnel, MAINTENANCE)).body).message).toContain('lasts until');
  expect(await command('events')).toContain('by kim');
});

test('bad requests get a plain refusal, and the agent goes on', async () => {
  const { statusOf, port, agent } = await run();
  for (const body of ['{', 'null', '{"action":"ack"}', '['.repeat(8000) + ']'.repeat(8000)]) {
    expect(await statusOf('/api/actions', JSON_TYPE, body)).toBe(400);
  }
  expect(await statusOf('/api/actions', JSON_TYPE, ' '.repeat(20_000))).toBe(413);
  expect(await statusOf(`/api/status?${'a'.repeat(20_000)}`)).toBe(414);
  expect(await statusOf('/api/status', { padding: 'a'.repeat(40_000) })).toBe(431);
  expect(await statusOf('/api/actions')).toBe(405);
  expect(await statusOf('/files/%zz')).toBe(400);
  for (const path of ['/none', '//', '/files/', '/files/agent/../package.json', '/files/__proto__']) {
    expect(await statusOf(path), path).toBe(404);
  }
  expect(await text(connect(port, '127.0.0.1').end('not http\r\n\r\n'))).toContain('400');

  const burst = connect(port, '127.0.0.1');
  const request = 'GET /healthz HTTP/1.1\r\nHost: localhost\r\n';
  burst.write(`${`${request}\r\n`.repeat(3000)}${request}Connection: close\r\n\r\n`);
  expect(await text(burst)).toContain('429 Too Many');
  await until(async () => (await statusOf('/api/status')) === 200);

  const idle = Array.from({ length: 60 }, () => connect(port, '127.0.0.1').on('error', () => {}));
  await until(() => idle.filter((socket) => socket.resume().destroyed).length >= 12);
  agent.kill('SIGTERM');
  expect(await agent.exited).toMatchObject({ code: 0, stderr: expect.not.stringContaining('request failed') });
});

test('a password is asked of scripts and of people, and guessing it is slow', async () => {
  const { ask, statusOf, agent, url, reload } = await run(
    `{ listen: "127.0.0.1:PORT", password: "\${PAGE_PASSWORD}" }`,
  );
  expect(await statusOf('/healthz')).toBe(200);
  for (const path of ['/', '/metrics', '/api/status', '/files/agent/web/page/main.ts']) {
    expect(await statusOf(path), path).toBe(401);
  }
  expect(await statusOf('/api/actions', JSON_TYPE, MAINTENANCE)).toBe(401);
  expect(await statusOf('/api/status', { cookie: 'picket-pump7=99999999999.abc' })).toBe(401);
  const bearer = { authorization: `Bearer ${Buffer.from(PASSWORD).toString('latin1')}` };
  expect(await statusOf('/api/status', bearer)).toBe(200);
  const { body } = await ask('/api/status', basic(PASSWORD));
  expect(JSON.parse(body).gateway).toBe('pump7');
  expect(body + agent.stderr).not.toContain(PASSWORD);

  const { page, problems } = await openPage(`${url}#/alarms`, PHONE);
  const submit = async (password) => {
    await page.getByLabel('password').fill(password);
    await page.getByRole('button', { name: 'Log in' }).click();
  };
  await submit('a wrong one');
  await page.getByText('That is not the password.').waitFor();
  await submit(PASSWORD);
  await page.getByText('pump7').first().waitFor();
  expect(page.url()).toBe(`${url}#/alarms`);
  expect(problems.filter((problem) => !problem.includes('401'))).toEqual([]);
  const [cookie] = await page.context().cookies();
  expect(cookie).toMatchObject({ httpOnly: true, sameSite: 'Strict' });
  const session = { cookie: `${cookie.name}=${cookie.value}` };

  await until(async () => (await statusOf('/api/status', basic('guess'))) === 429);
  expect(await statusOf('/api/status', session)).toBe(200);
  await reload('{ listen: "127.0.0.1:PORT", password: another-one }');
  expect(await statusOf('/api/status', session)).toBe(401);
  expect(await statusOf('/api/status', basic('another-one'))).toBe(200);
});

test('a public address with no password is served on loopback only, until a reload turns the page off', async () => {
  const { agent, command, url, reload, ask } = await run('{ listen: "0.0.0.0:PORT" }');
  const status = await command('status');
  for (const said of [agent.stderr, status, await command('check')]) expect(said).toContain('loopback only');
  expect(status).toContain(url);
  await reload('false');
  await expect(ask('/healthz')).rejects.toThrow('ECONNREFUSED');
});

test('a taken port is reported once, polling goes on, and the page appears when the port is free', async () => {
  const other = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void other.close());
  await once(other, 'listening');
  const { agent, command, statusOf, url } = await run(undefined, { port: other.address().port });
  expect(await command('status')).toContain('another program has the port');
  await until(async () => JSON.parse(await command('status', '--json')).devices[0].polls > 12);
  other.close();
  await until(() => agent.stderr.includes(url));
  expect(await statusOf('/api/status')).toBe(200);
  expect(agent.stderr.match(/another program has the port/g)).toHaveLength(1);
});

test('with a certificate, the page is served over HTTPS', async () => {
  const cwd = scratchFolder();
  makeCertificate(cwd, 'web');
  const { port, ask } = await run('{ listen: "127.0.0.1:PORT", cert: web.crt, key: web.key }', { cwd });
  const ca = readFileSync(join(cwd, 'web.crt'));
  for (const path of ['/api/status', '/']) {
    const request = https.get({ host: '127.0.0.1', servername: 'localhost', port, path, ca, agent: false });
    expect((await once(request, 'response'))[0].resume().statusCode).toBe(200);
    await expect(ask(path)).rejects.toThrow();
  }
});

test('all that the page loads is under 150 KB, comes from the gateway, and is not sent twice', async () => {
  const { url, ask, statusOf } = await run();
  const { page, requests, problems } = await openPage(`${url}#/trends?points=radar.level`);
  await page.getByText('pump7').first().waitFor();
  expect(problems).toEqual([]);
  expect(requests.filter((request) => !request.startsWith(url))).toEqual([]);
  const paths = requests.map((request) => new URL(request).pathname).filter((path) => !path.startsWith('/api/'));
  expect(paths.join()).toContain('uPlot.iife');
  let bytes = 0;
  for (const path of paths) {
    const { body, headers } = await ask(path, { 'accept-encoding': 'gzip' });
    bytes += body.length;
    expect(headers['content-security-policy']).toMatch(/^default-src 'none'.*frame-ancestors 'none'$/);
    expect(headers['x-content-type-options']).toBe('nosniff');
    expect(await statusOf(path, { 'if-none-match': headers.etag })).toBe(304);
  }
  expect(bytes).toBeLessThan(150_000);
});
