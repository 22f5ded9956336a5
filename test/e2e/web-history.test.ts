import { expect, test } from 'vitest';
import { HOUR } from '../../foundation/duration.ts';
import { seededRandom } from '../../foundation/random.ts';
import { encodeModel } from '../../models/model-file.ts';
import { train } from '../../models/pipeline/train.ts';
import { fill, repeat, signal } from '../../scripts/bench/filled-store.ts';
import { configFile } from '../rigs/agent-parts.ts';
import { pageAddress, picket, startPicket, until } from '../rigs/picket.ts';
import { serveRegisters } from '../rigs/registers.ts';

/** A gateway that polls one register every 50 ms. */
async function site(monitors = '{}', files = {}) {
  const random = seededRandom(1);
  const radar = { level: 400, polls: 0 };
  const plc = await serveRegisters(() => {
    radar.polls++;
    return radar.level + random.below(9);
  });
  const config = configFile(
    `gateway: { id: g, dataDir: data }
web: { listen: '127.0.0.1:0' }
buses: { plc: { type: modbus-tcp, host: 127.0.0.1, port: ${plc.port} } }
devices: { radar: { bus: plc, every: 50ms, points: { level: { table: holding, address: 0 } } } }
monitors: ${monitors}`,
    files,
  );
  async function start() {
    const agent = startPicket(['run', '-c', config]);
    const url = await pageAddress(agent);
    const get = (path, options = {}) => fetch(`${url}api/${path}`, options);
    return { agent, get, json: async (path) => (await get(path)).json() };
  }
  return { radar, config, start };
}

test("an alarm's scores, limits and normal band are served, and survive a restart", async () => {
  const random = seededRandom(2);
  const times = Float64Array.from({ length: 5000 }, (_, row) => row * 50);
  const table = { times, columns: ['level'], values: [times.map(() => 400 + random.below(9))] };
  const { model } = train([{ table }], { kind: 'one-class-svm', settings: {} });
  const { radar, start } = await site(
    '{ odd: { model: odd.model, inputs: [radar.level] }, high: { kind: limit, inputs: [radar.level], above: 500 } }',
    { 'odd.model': encodeModel(model) },
  );
  const first = await start();
  await until(() => radar.polls > 40);
  radar.level = 900;
  const alarms = await until(async () => {
    const { alarms } = await first.json('alarms');
    return alarms.length === 2 && Object.fromEntries(alarms.map(({ monitor, alarm }) => [monitor, alarm]));
  });
  first.agent.kill();
  await first.agent.exited;

  const { json, get } = await start();
  const odd = await json(`alarms/${alarms.odd}`);
  expect(odd).toMatchObject({ inputs: ['radar.level'], learns: true, score: { threshold: model.threshold } });
  expect(odd.score.trace.values).toContain(Number(odd.evidence.score.toPrecision(8)));
  expect(odd.score.trace.values[0]).toBeLessThan(model.threshold);
  const high = await json(`alarms/${alarms.high}`);
  expect(high).toMatchObject({ limits: { above: 500 }, learns: false, events: [{ type: 'alarm.raised' }] });
  expect(high.normal['radar.level'].high).toBeLessThan(409);
  const series = await json('series?points=radar&from=1m');
  expect(series.alarms).toHaveLength(2);
  expect(Math.max(...series.points[0].trace.values)).toBeGreaterThanOrEqual(900);

  for (const [path, status, message] of [
    ['alarms/none', 404, 'There is no alarm "none"'],
    ['series?points=radar.levl', 400, 'Did you mean "radar.level"?'],
    ['series?points=radar&form=1h', 400, 'Did you mean "from"?'],
    ['series?points=radar&from=2027-02-30', 400, 'from "2027-02-30" is not a time'],
    ['series?points=radar&width=0', 400, 'from 1 to 4000'],
    ['readings.csv?points=rader', 400, 'No readings of "rader"'],
    ['readings.csv?summary=15', 400, 'is not a period'],
  ]) {
    const response = await get(path);
    expect([response.status, (await response.json()).error]).toEqual([status, expect.stringContaining(message)]);
  }
});

test('polls and charts go on during long downloads, which give what export prints', async () => {
  const { radar, config, start } = await site();
  await fill(config, HOUR / 3, (time, point) => Math.round(signal(time, point, 0.01)));
  repeat(config, 300, HOUR / 3);
  const { get, json } = await start();
  const printed = await picket(['export', '-c', config, '--points', 'd1,d2.p3', '--to', '2026-01-01T00:15Z']);
  expect(await (await get('readings.csv?points=d1,d2.p3&to=2026-01-01T00:15Z')).text()).toBe(printed.stdout);

  // A period that no summary fits takes every reading.
  const clients = new AbortController();
  let ended = 0;
  const statuses = [1, 2, 3].map(async () => {
    const response = await get('readings.csv?summary=7s', { signal: clients.signal });
    if (response.ok)
      response.body.pipeTo(new WritableStream()).then(
        () => ended++,
        () => {},
      );
    return response.status;
  });
  expect((await Promise.all(statuses)).sort()).toEqual([200, 200, 503]);
  const polls = radar.polls;
  expect((await json('series?points=d1.p1&from=2026-01-01&to=2026-01-02')).points[0].thinned).toBe(true);
  await until(() => radar.polls >= polls + 10);
  expect(ended).toBe(0);
  clients.abort();
  await until(async () => (await get('readings.csv?points=radar')).ok);
});

test("a line separator in an operator's text does not cut an answer short", async () => {
  const { start } = await site('{ high: { kind: limit, inputs: [radar.level], above: 1 } }');
  const { json, get } = await start();
  const { alarm } = await until(async () => (await json('alarms')).alarms[0]);
  const text = 'seen\u2028on\u2029site';
  const body = JSON.stringify({ action: 'ack', by: text });
  await get('actions', { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  expect((await until(async () => (await json(`alarms/${alarm}`)).acknowledged)).by).toBe(text);
  expect((await get(`alarms/${text}`)).status).toBe(404);
});
