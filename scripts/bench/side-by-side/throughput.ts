// W1 and W2: what it costs to get every reading from the instruments to the broker.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../../../foundation/duration.ts';
import { startMosquitto } from '../../../test/rigs/mosquitto.ts';
import { type SiteSize, serveNoise } from '../noisy-site.ts';
import { collectd, hasCollectd } from './collectd.ts';
import { type Contender, periodOf, W1, W2, WARM_UP } from './contender.ts';
import { against, type Findings, type Options, type Row } from './findings.ts';
import { installNodeRed, nodeRed } from './node-red.ts';
import { picket, upkeepSoFar } from './picket.ts';

/** Long enough for one compaction, which comes every 600 polls. */
const W1_SECONDS = 600;
const W2_SECONDS = 60;

interface Cost {
  /** Microseconds a reading. */
  readonly cpu: number;
  readonly peakMib: number;
  /** Percent of the readings that were due. */
  readonly delivered: number;
  readonly upkeep?: string;
}

type Trial = (contender: Contender | undefined) => Promise<Cost | undefined>;

/** Every contender meets the same instruments and the same broker. */
async function prepare(size: SiteSize, seconds: number, root: string, cleanUp: AsyncDisposableStack): Promise<Trial> {
  const instruments = cleanUp.adopt(await serveNoise(), (server) => server.close());
  const broker = cleanUp.adopt(await startMosquitto(), (mosquitto) => mosquitto.close());
  return async (contender) => {
    if (!contender) return undefined;
    const folder = mkdtempSync(join(root, 'run-'));
    const { messages } = await broker.subscribe(contender.topics);
    const program = cleanUp.use(
      contender.start({ size, folder, modbusPort: instruments.port, brokerPort: broker.port }),
    );
    const mark = () => ({
      time: Date.now(),
      cpu: program.cpu(),
      upkeep: contender.name === 'Picket' ? upkeepSoFar(folder) : undefined,
    });
    await program.until('telemetry', () => messages.length > 0);
    await sleep(WARM_UP);
    const from = mark();
    await sleep(seconds * SECOND);
    const to = mark();
    // A reading counts by when it was taken, so a batch that is on its way is waited for.
    const isDrained = (): boolean =>
      contender.deliveriesIn(messages[messages.length - 1].text).some(({ time }) => time > to.time + SECOND);
    await program.until('later telemetry', isDrained, SECOND);
    await program.stop();

    let readings = 0;
    for (const { text } of messages.splice(0)) {
      for (const delivery of contender.deliveriesIn(text)) {
        if (delivery.time >= from.time && delivery.time < to.time) readings += delivery.readings;
      }
    }
    const due = (size.devices * size.points * (to.time - from.time)) / periodOf(size);
    const [before, after] = [from.upkeep, to.upkeep];
    return {
      cpu: (1000 * (to.cpu - from.cpu)) / readings,
      peakMib: program.peakMib,
      delivered: Math.min(100, (100 * readings) / due),
      upkeep:
        before &&
        after &&
        `compactions: ${after.compactions - before.compactions}, checkpoints: ${after.checkpoints - before.checkpoints}`,
    };
  };
}

function findNodeRed({ peers, cache }: Options, notes: string[]): Contender | undefined {
  if (!peers) return undefined;
  const installed = installNodeRed(cache);
  if (!installed) notes.push(`Node-RED is missing. Run \`npm install --ignore-scripts\` in its folder under ${cache}.`);
  return installed ? nodeRed(installed) : undefined;
}

function findCollectd({ peers }: Options, notes: string[]): Contender | undefined {
  if (!peers) return undefined;
  if (hasCollectd()) return collectd;
  notes.push('collectd is missing. Install it with `apt install collectd-core libmodbus5 libmosquitto1`.');
  return undefined;
}

const percent = (cost?: Cost): string => (cost ? `${cost.delivered.toFixed(1)}%` : 'not run');

const cpuRow = (name: string, ours: Cost, peer: string, theirs: Cost | undefined, target: number): Row =>
  against({ work: `${name}: CPU a reading`, unit: 'µs', ours: ours.cpu, peer, theirs: theirs?.cpu, target });

function memoryRow(name: string, { peakMib: ours }: Cost, red?: Cost): Row {
  return against({
    work: `${name}: peak memory`,
    unit: 'MiB',
    ours,
    peer: 'Node-RED',
    theirs: red?.peakMib,
    target: 2,
  });
}

/** The load is light, so all three run at once and meet the same disturbances. */
export async function measureW1(options: Options, cleanUp: AsyncDisposableStack): Promise<Findings> {
  const { seconds = W1_SECONDS } = options;
  const notes: string[] = [];
  const contenders = [picket(options.executable), findNodeRed(options, notes), findCollectd(options, notes)];
  const trial = await prepare(W1, seconds, options.folder, cleanUp);
  const [ours, red, daemon] = (await Promise.all(contenders.map(trial))) as [Cost, Cost?, Cost?];
  notes.push(
    `W1 ran for ${seconds} s (${ours.upkeep}). Readings delivered: Picket ${percent(ours)}, ` +
      `Node-RED ${percent(red)}, collectd ${percent(daemon)}${daemon ? ` in ${daemon.peakMib.toFixed(0)} MiB` : ''}.`,
  );
  const rows = [cpuRow('W1', ours, 'Node-RED', red, 2), cpuRow('W1', ours, 'collectd', daemon, 2)];
  return { rows: [...rows, memoryRow('W1', ours, red)], notes };
}

/** One after the other, so that neither takes the core that the other needs. */
export async function measureW2(options: Options, cleanUp: AsyncDisposableStack): Promise<Findings> {
  const { seconds = W2_SECONDS } = options;
  const trial = await prepare(W2, seconds, options.folder, cleanUp);
  const ours = (await trial(picket(options.executable))) as Cost;
  const notes = [`W2 ran for ${seconds} s (${ours.upkeep}).`];
  const red = await trial(findNodeRed(options, notes));
  const polls: Row = {
    work: 'W2: polls made and delivered',
    ours: percent(ours),
    theirs: `Node-RED ${percent(red)}`,
    target: '99%',
    isMet: ours.delivered >= 99,
  };
  return { rows: [polls, cpuRow('W2', ours, 'Node-RED', red, 4), memoryRow('W2', ours, red)], notes };
}
