import { expect, test } from 'vitest';
import { picket, startPicket, until } from '../rigs/picket.ts';

async function visit(args: string[]) {
  const demo = startPicket(['demo', ...args]);
  const [address] = await until(() => /http:\S+(?=\n)/.exec(demo.stdout));
  const get = (path: string) => fetch(address + path);
  const json = async (path: string) => JSON.parse(await (await get(path)).text());
  const post = (path: string, body: unknown) =>
    fetch(address + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
  return { demo, address, get, json, post };
}

test('a visitor takes over, cuts the link, breaks the site, sees why, and repairs it', async () => {
  const { demo, address, get, json, post } = await visit([]);
  expect((await post('api/demo', { fault: 'toString' })).status).toBe(400);
  await post('api/demo', { link: false });
  await until(() => demo.stdout.includes(`again at ${address}`));
  await post('api/demo', { fault: 'device-dead' });
  await until(() => /ALARM.*pump2/.test(demo.stdout));

  const panel = await json('api/demo');
  expect(panel).toMatchObject({ linkUp: false, speed: 60 });
  expect(panel.faults).toContainEqual(expect.objectContaining({ id: 'device-dead', active: true }));
  expect(await json('api/status')).toMatchObject({
    demo: true,
    uplinks: [{ type: 'mqtt', connected: false }],
    store: { limit: 50e6, free: expect.any(Number) },
  });
  const [, configFile] = /status -c (\S+)/.exec(demo.stdout) ?? [];
  expect((await picket(['status', '-c', configFile])).stdout).toContain('pump2: Others on this bus answer');
  expect(await (await get('metrics')).text()).toContain('picket_device_up{device="pump2",bus="plc"} 0');
  expect((await get('healthz')).status).toBe(200);

  await post('api/demo', { repair: true });
  await post('api/demo', { link: true });
  await until(() => /OFFICE.*alarm\.cleared/.test(demo.stdout));
  await until(async () => (await json('api/demo')).speed === 60, { timeout: 10_000 });
  demo.kill('SIGINT');
  expect(await demo.exited).toMatchObject({ code: 0, stderr: '' });
});

test("an operator's action during the story ends the story, and not the demo", async () => {
  const { demo, json, post } = await visit(['bridge']);
  const shelf = { action: 'shelve', target: 'girder', for: '4h', by: 'ann', reason: 'Trying it' };
  expect((await post('api/actions', shelf)).status).toBe(200);
  await until(() => demo.stdout.includes('runs on'));
  expect((await json('api/status')).silences).toHaveLength(1);
  expect(await (await post('api/demo', { fault: 'gauge-frozen' })).json()).toMatchObject({ speed: 600 });
});

test('with --exit the controls are refused, and a second demo finds a port', async () => {
  const [first, second] = await Promise.all([visit(['--exit']), visit(['wind-turbine', '--exit'])]);
  expect(first.address).not.toBe(second.address);
  const answer = await second.post('api/demo', { repair: true });
  expect([answer.status, await answer.text()]).toEqual([400, expect.stringContaining('--exit')]);
});
