// What runs on a gateway: its commands, its start and its API.
import { setTimeout as sleep } from 'node:timers/promises';
import { HOUR } from '../../../foundation/duration.ts';
import { START } from '../filled-store.ts';
import { FIRST_ALARM, iso, type Shape, withGateway } from './gateways.ts';
import type { Case } from './growth.ts';
import type { Agent, Meter } from './meter.ts';

/** A direction in which a gateway grows. */
export interface Axis extends Pick<Case, 'grows' | 'usual'> {
  shape(size: number): Shape;
}

const DEVICES: Axis = { grows: 'devices', usual: 20, shape: (devices) => ({ devices }) };
const POINTS: Axis = { grows: 'points a device', usual: 50, shape: (points) => ({ points }) };
const MONITORS: Axis = { grows: 'monitors', usual: 100, shape: (monitors) => ({ monitors }) };
const DAYS: Axis = { grows: 'days stored', usual: 3, shape: (days) => ({ hours: 24 * days }) };
export const HOURS: Axis = { grows: 'hours stored', usual: 2, shape: (hours) => ({ hours }) };
export const EVENTS: Axis = { grows: 'events', usual: 5000, shape: (events) => ({ events, hours: 1 }) };

const FIRST_HOUR = { from: iso(START), to: iso(START + HOUR) };
const FIVE_POINTS = 'points=d1.p1,d2.p2,d3.p3,d4.p4,d5.p5';
/** Longer than an answer is reused for. */
const PAUSE = 300;

async function ask({ url }: Agent, path: string, body?: object): Promise<void> {
  const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(url + path, body && post);
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  await response.body?.pipeTo(new WritableStream());
}

export function gatewayCases(meter: Meter): Case[] {
  type Job = Case['job'];
  const on = (name: string, axis: Axis, job: Job, run: (config: string, size: number) => ReturnType<Case['run']>) => ({
    ...axis,
    name,
    job,
    run: (size: number) => withGateway(axis.shape(size), (config) => run(config, size)),
  });
  const command = (line: string, axis: Axis, job?: Job, name = line): Case =>
    on(name, axis, job, (config) => meter.command(`${line} -c ${config}`));
  const start = (axis: Axis, job?: Job): Case =>
    on('run, until it serves', axis, job, (config) => meter.withAgent(config, async (agent) => agent.cost()));
  const served = (name: string, axis: Axis, job: Job, work: (agent: Agent, size: number) => Promise<unknown>): Case =>
    on(name, axis, job, (config, size) =>
      meter.withAgent(config, async (agent) => {
        // Loads the routes and starts the query process, and lets the first polls end.
        await ask(agent, '/api/alarms?limit=1');
        await sleep(PAUSE);
        return agent.during(() => work(agent, size));
      }),
    );
  const get = (path: string, axis: Axis, job?: Job, name = path): Case =>
    served(`GET ${name}`, axis, job, (agent) => ask(agent, path));
  const crowd = (path: string): Case =>
    served(`GET ${path}, 200 times at once`, POINTS, 'linear', (agent) =>
      Promise.all(
        Array.from({ length: 10 }, async () => {
          for (let request = 0; request < 20; request++) await ask(agent, path);
        }),
      ),
    );
  const configured = [DEVICES, POINTS, MONITORS];
  const stored = [DAYS, EVENTS];
  const firstHour = `export --from ${FIRST_HOUR.from} --to ${FIRST_HOUR.to}`;
  return [
    ...configured.flatMap((axis) => [command('check', axis), start(axis)]),
    ...[DEVICES, POINTS].map((axis) => command('read', axis)),
    ...stored.flatMap((axis) => [start(axis, 'flat'), command('status', axis, 'flat')]),
    on('status, of a running agent', POINTS, 'linear', (config) =>
      meter.withAgent(config, () => meter.command(`status -c ${config}`)),
    ),
    command('export', HOURS),
    command('export --format jsonl', HOURS),
    command('export --points d3.p7', DAYS),
    command('export --summary 15m', DAYS),
    command('export --points d3.p7 --repair', HOURS),
    ...stored.map((axis) => command(firstHour, axis, 'flat', 'export of one hour')),
    command('events', EVENTS),
    command('events --json', EVENTS),
    ...configured.flatMap((axis) => [get('/api/status', axis), get('/metrics', axis)]),
    crowd('/api/status'),
    crowd('/metrics'),
    get('/healthz', POINTS, 'flat'),
    served('GET /api/series of all', DAYS, 'linear', (agent, days) =>
      ask(agent, `/api/series?${FIVE_POINTS}&from=${FIRST_HOUR.from}&to=${iso(START + 24 * days * HOUR)}`),
    ),
    ...stored.flatMap((axis) => [
      get(`/api/series?${FIVE_POINTS}&${new URLSearchParams(FIRST_HOUR)}`, axis, 'flat', '/api/series of one hour'),
    ]),
    get('/api/readings.csv', HOURS),
    get('/api/alarms', EVENTS, 'flat'),
    get(`/api/alarms/${FIRST_ALARM}`, EVENTS, 'flat', '/api/alarms/ID'),
    get('/api/events', EVENTS, 'flat'),
    served('POST /api/actions', MONITORS, 'linear', (agent) =>
      ask(agent, '/api/actions', { action: 'maintenance', for: '1s', by: 'bench' }),
    ),
  ];
}
