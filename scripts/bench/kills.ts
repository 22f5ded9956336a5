// Kills a loaded agent at random moments, then compares what the broker's subscriber got with the journal.
// Usage: npm run bench:kills -- [EXECUTABLE] [KILLS]
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Event } from '../../agent/alarms/event.ts';
import { type Database, openForReading } from '../../agent/store/database.ts';
import { responderOf } from '../../drivers/simulator/modbus/responder.ts';
import { serveModbusTcp } from '../../drivers/simulator/modbus/tcp-server.ts';
import { unitOf } from '../../drivers/simulator/modbus/unit.ts';
import { startMosquitto } from '../../test/rigs/mosquitto.ts';
import { executableToMeasure } from './executable.ts';

const POINTS = 100;
/** Long enough that some runs pass a timed commit. */
const LONGEST_RUN = 1000;

export interface BusySite {
  readonly config: string;
  /** Without repeats, in the order of first arrival. */
  heard(): Event[];
  polls(): number;
  close(): Promise<void>;
}

/** 100 points every 20 ms, with a level that crosses its limit at every fifth poll, and a broker with a subscriber. */
export async function startBusySite(folder: string, gatewayKeys = 'dataDir: data'): Promise<BusySite> {
  let polls = 0;
  const registers = Array.from({ length: POINTS }, (_, address) => ({
    table: 'holding' as const,
    address,
    value: () => (address === 0 ? 9 * (Math.floor(polls / 5) % 2) : Math.floor(Math.random() * 30_000)),
  }));
  const respond = responderOf(new Map([[1, unitOf(registers)]]));
  const instrument = await serveModbusTcp((unitId, request) => {
    polls++;
    return respond(unitId, request);
  });
  const broker = await startMosquitto();
  const office = await broker.subscribe();
  const config = join(folder, 'picket.yaml');
  const points = registers.map(({ address }) => `p${address}: { table: holding, address: ${address} }`);
  writeFileSync(
    config,
    `gateway: { id: ps-1, ${gatewayKeys} }
buses: { plc: { type: modbus-tcp, host: 127.0.0.1, port: ${instrument.port} } }
devices: { pump: { bus: plc, every: 20ms, timeout: 20s, points: { ${points.join(', ')} } } }
monitors: { high: { kind: limit, inputs: [pump.p0], above: 4 } }
uplinks: { office: { type: mqtt, url: "${broker.url}" } }
`,
  );
  return {
    config,
    heard: () => [...new Map<string, Event>(office.json('events').map((event) => [event.id, event])).values()],
    polls: () => polls,
    async close() {
      await Promise.all([instrument.close(), broker.close()]);
    },
  };
}

export function inspect(dataDir: string): { events: Event[]; integrity: unknown } {
  const database = openForReading(dataDir) as Database;
  const bodies = database.prepare('SELECT body FROM events ORDER BY seq').pluck().all() as string[];
  const integrity = database.pragma('integrity_check', { simple: true });
  database.close();
  return { events: bodies.map((body) => JSON.parse(body)), integrity };
}

async function waitFor(condition: () => boolean): Promise<void> {
  for (const end = performance.now() + 30_000; !condition(); await sleep(10)) {
    if (performance.now() > end) throw new Error(`Still not true: ${condition}`);
  }
}

/** All but `events` and `integrity` count faults. */
export async function killRepeatedly(executable: string, kills: number): Promise<Record<string, unknown>> {
  const folder = mkdtempSync(join(tmpdir(), 'picket-kills-'));
  const site = await startBusySite(folder);
  let agent: ChildProcess | undefined;
  const run = async (meanwhile: () => Promise<void>, signal: NodeJS.Signals): Promise<void> => {
    agent = spawn(executable, ['run', '-c', site.config], { stdio: 'ignore' });
    const exited = once(agent, 'exit');
    await meanwhile();
    agent.kill(signal);
    await exited;
  };
  const polled = (): Promise<void> => {
    const before = site.polls();
    return waitFor(() => site.polls() > before + 1);
  };
  try {
    for (let kill = 0; kill < kills; kill++) {
      await run(async () => {
        // Every fourth kill is timed from the launch, so that some land in the start-up.
        if (kill % 4 > 0) await polled();
        await sleep(Math.random() * LONGEST_RUN);
      }, 'SIGKILL');
    }
    const last = inspect(join(folder, 'data')).events.at(-1);
    await run(async () => {
      await polled();
      await waitFor(() => site.heard().some(({ seq }) => seq > (last?.seq ?? 0)));
    }, 'SIGTERM');

    const { events, integrity } = inspect(join(folder, 'data'));
    const heard = site.heard();
    const heardIds = new Set(heard.map(({ id }) => id));
    const alarms = events.filter(({ monitor }) => monitor === 'high');
    return {
      events: events.length,
      integrity,
      undelivered: events.slice(0, last?.seq).filter(({ id }) => !heardIds.has(id)).length,
      heardButNotStored: heard.filter(({ id, seq }) => events[seq - 1]?.id !== id).length,
      gaps: events.filter(({ seq, journal }, index) => seq !== index + 1 || journal !== events[0].journal).length,
      outOfTurn: alarms.filter(({ type }, index) => type === alarms[index - 1]?.type).length,
    };
  } finally {
    agent?.kill('SIGKILL');
    await site.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

if (import.meta.main)
  console.log(await killRepeatedly(executableToMeasure(process.argv[2]), Number(process.argv[3] ?? 200)));
