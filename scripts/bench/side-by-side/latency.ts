// From the reply that crosses a limit until a subscriber has the alarm, while the agent does other work.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectAsync } from 'mqtt';
import { type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { startMosquitto } from '../../../test/rigs/mosquitto.ts';
import { noisySite, type SiteSize, serveNoise } from '../noisy-site.ts';
import { W1, W2 } from './contender.ts';
import { serveCrossings } from './crossings.ts';
import { type Findings, type Options, percentile, under } from './findings.ts';
import { storeHistory } from './history.ts';
import { gatewayFor, upkeepSoFar, writeConfig } from './picket.ts';
import { Program } from './program.ts';

const SECONDS = 20;
const SETTLE: Milliseconds = 2 * SECOND;
const MOST: Milliseconds = 50;
const HISTORY_HOURS = 7 * 24;

interface Scene {
  readonly agent: Program;
  readonly folder: string;
  readonly executable: string;
  /** Ends the measurement. */
  readonly signal: AbortSignal;
}

interface Condition {
  readonly name: string;
  readonly size: SiteSize;
  readonly hasHistory?: boolean;
  readonly monitors?: object;
  /** Keeps the work going until the signal, and returns the proof of it, or undefined if there is none. */
  work(scene: Scene): Promise<string | undefined>;
}

/** More than can be trained, one after another, in the time. */
const learners = Object.fromEntries(
  Array.from({ length: 30 }, (_, index) => {
    const inputs = [0, 1, 2, 3].map((point) => `d${index % W1.devices}.p${point + 4 * Math.floor(index / W1.devices)}`);
    return [`learner${index}`, { kind: 'auto', inputs, learn: '6d' }];
  }),
);

async function train({ agent, signal }: Scene): Promise<string | undefined> {
  let [looks, training] = [0, 0];
  for (; !signal.aborted; await sleep(100)) {
    looks++;
    if (agent.childCommands().some((command) => command.includes('learn'))) training++;
  }
  const share = training / looks;
  return share > 0.9 ? `a training process ran for ${Math.floor(100 * share)}% of the time` : undefined;
}

async function compact({ folder, signal }: Scene): Promise<string | undefined> {
  const before = upkeepSoFar(folder);
  await once(signal, 'abort');
  const after = upkeepSoFar(folder);
  const [compactions, checkpoints] = [after.compactions - before.compactions, after.checkpoints - before.checkpoints];
  return compactions > 0 ? `compactions: ${compactions}, checkpoints: ${checkpoints}` : undefined;
}

/** Reads one export after another, as fast as they come. */
async function drain(signal: AbortSignal, open: () => Promise<AsyncIterable<Uint8Array>>): Promise<string | undefined> {
  let bytes = 0;
  while (!signal.aborted) {
    for await (const chunk of await open()) {
      bytes += chunk.length;
      if (signal.aborted) break;
    }
  }
  return bytes > 1e6 ? `${(bytes / 1e6).toFixed(0)} MB of CSV exported` : undefined;
}

/** The command ends by itself once nothing reads its output. */
const exportByCommand = ({ executable, folder, signal }: Scene): Promise<string | undefined> =>
  drain(
    signal,
    async () => spawn(executable, ['export'], { cwd: folder, stdio: ['ignore', 'pipe', 'inherit'] }).stdout,
  );

const exportByPage = ({ agent, signal }: Scene): Promise<string | undefined> =>
  drain(signal, async () => {
    const response = await fetch(new URL('/api/readings.csv', /http:\/\/127\.0\.0\.1:\d+/.exec(agent.log)?.[0]));
    if (!response.ok || !response.body) throw new Error(`The page refused an export: ${await response.text()}`);
    return response.body;
  });

const CONDITIONS: readonly Condition[] = [
  { name: 'W1', size: W1, work: ({ signal }) => once(signal, 'abort').then(() => 'no other work') },
  { name: 'W1, training', size: W1, hasHistory: true, monitors: learners, work: train },
  { name: 'W2, compacting', size: W2, work: compact },
  { name: 'W1, `picket export`', size: W1, hasHistory: true, work: exportByCommand },
  { name: 'W1, exporting from the page', size: W1, hasHistory: true, work: exportByPage },
];

export async function measureLatency(options: Options, cleanUp: AsyncDisposableStack): Promise<Findings> {
  const { executable, seconds = SECONDS } = options;
  const instruments = cleanUp.adopt(await serveNoise(), (server) => server.close());
  const probe = cleanUp.adopt(await serveCrossings(), ({ server }) => server.close());
  const broker = cleanUp.adopt(await startMosquitto(), (mosquitto) => mosquitto.close());
  const subscriber = cleanUp.adopt(await connectAsync(broker.url), (client) => client.endAsync(true));
  const arrivedAt = new Map<number, Milliseconds>();
  subscriber.on('message', (_topic, payload) => {
    const now = performance.now();
    const { type, monitor, evidence } = JSON.parse(String(payload));
    if (type === 'alarm.raised' && monitor in probe.monitors) arrivedAt.set(evidence.score, now);
  });
  await subscriber.subscribeAsync('picket/bench/events', { qos: 1 });

  const findings: Findings = { rows: [], notes: [] };
  for (const { name, size, hasHistory, monitors, work } of CONDITIONS) {
    const folder = mkdtempSync(join(options.folder, 'run-'));
    const site = noisySite(instruments.port, size);
    const config = writeConfig(folder, {
      buses: { ...site.buses, probe: probe.bus },
      devices: { ...site.devices, probe: probe.device },
      monitors: { ...monitors, ...probe.monitors },
      ...gatewayFor(broker.port),
    });
    if (hasHistory) await storeHistory(config, () => HISTORY_HOURS);
    arrivedAt.clear();
    const agent = cleanUp.use(new Program(executable, ['run'], folder));
    await agent.until('alarm', () => arrivedAt.size > 0);
    if (monitors) await agent.until('training', () => agent.childCommands().length > 0);
    await sleep(SETTLE);
    const from = performance.now();
    const proof = await work({ agent, folder, executable, signal: AbortSignal.timeout(seconds * SECOND) });
    const crossings = [...probe.sentAt].filter(([, time]) => time >= from);
    await sleep(SETTLE);
    await agent.stop();

    // An alarm that never came counts as endlessly late.
    const delays = crossings.map(([crossing, time]) => (arrivedAt.get(crossing) ?? Infinity) - time);
    const row = under(`Limit to broker, 99th percentile: ${name}`, percentile(delays, 0.99), MOST, 'ms');
    findings.rows.push(proof ? row : { ...row, isMet: undefined });
    const [median, worst] = [0.5, 1].map((share) => percentile(delays, share).toFixed(1));
    const spread = `${delays.length} crossings, median ${median} ms, worst ${worst} ms`;
    findings.notes.push(`Limit to broker, ${name}: ${spread}; ${proof ?? 'the work was not under way throughout'}.`);
  }
  return findings;
}
