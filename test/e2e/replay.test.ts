import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { seededRandom } from '../../foundation/random.ts';
import { startMosquitto } from '../rigs/mosquitto.ts';
import { picket, scratchFolder, startPicket, until } from '../rigs/picket.ts';
import { hasProgram } from '../rigs/programs.ts';
import { startPymodbus } from '../rigs/pymodbus.ts';

const TRAINING_ROWS = 2000;
const SERVED_ROWS = 200;
const FAULTS = [
  { first: 60, last: 70, value: 0 },
  { first: 140, last: 150, value: 9 },
];

const CONFIG = (port: number, url: string) => `
gateway: { id: river, dataDir: data }
buses: { plc: { type: modbus-tcp, host: 127.0.0.1, port: ${port} } }
devices:
  river:
    bus: plc
    unitId: 1
    every: 50ms
    timeout: 5s
    points: { stage: { table: holding, address: 0, type: float64, unit: m, invalid: [-9999] } }
monitors: { stage-check: { model: stage.model, inputs: [river.stage] } }
uplinks: { office: { type: mqtt, url: "${url}" } }
`;

test.skipIf(!hasProgram('pymodbus') || !hasProgram('mosquitto'))(
  'faults served over Modbus alarm at the broker, and the export replays to the same alarms',
  { timeout: 120_000 },
  async () => {
    const random = seededRandom(3);
    const levels = Array.from(
      { length: TRAINING_ROWS + SERVED_ROWS },
      (_, row) => 2 + 0.3 * Math.sin((row * Math.PI) / 48) + 0.01 * random.normal(),
    );
    const served = levels.splice(TRAINING_ROWS).fill(-9999, 30, 33);
    for (const { first, last, value } of FAULTS) served.fill(value, first, last + 1);

    const cwd = scratchFolder();
    const run = async (command: string) => {
      const { code, stdout, stderr } = await picket(command.split(' '), { cwd });
      expect(code, stderr).toBe(0);
      return stdout;
    };
    writeFileSync(join(cwd, 'history.csv'), ['stage', ...levels].join('\n'));
    await run('train history.csv --interval 50ms --kind sensor-check --out stage.model');

    const broker = await startMosquitto();
    onTestFinished(() => broker.close());
    const office = await broker.subscribe();
    const server = await startPymodbus([{ table: 'holding', address: 0, type: 'float64', values: served }]);
    writeFileSync(join(cwd, 'picket.yaml'), CONFIG(server.port, broker.url));
    const agent = startPicket(['run', '-c', 'picket.yaml'], { cwd });
    await until(async () => (await server.remaining()) === 0, { timeout: 90_000 });
    const received = () => office.json('events').filter(({ monitor }) => monitor === 'stage-check');
    await until(() => received().length >= 2 * FAULTS.length);
    agent.kill('SIGTERM');
    expect((await agent.exited).code).toBe(0);

    const exported = await run('export -c picket.yaml --format csv');
    writeFileSync(join(cwd, 'export.csv'), exported);
    const stageAt = (time: string) => Number(exported.split(`${time},`)[1].split('\n')[0]);
    const raised = received().filter(({ type }) => type === 'alarm.raised');
    expect(raised.slice(0, FAULTS.length).map(({ time }) => stageAt(time))).toEqual(FAULTS.map(({ value }) => value));

    // The server's last value repeats until the agent stops, which on a slow machine may raise one more alarm.
    const journal = (await run('events -c picket.yaml --json'))
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    const live = journal.filter(({ monitor }) => monitor === 'stage-check');
    expect(live.slice(0, received().length)).toEqual(received());

    const replayed = await run('detect export.csv -c picket.yaml --monitor stage-check --scores by-monitor.csv');
    expect(replayed.trimEnd().split('\n').slice(0, -1)).toEqual(
      live.map(({ time, type, message }) => `${time} ${type.slice('alarm.'.length).padEnd(7)} ${message}`),
    );
    await run('detect export.csv --model stage.model --scores by-model.csv');
    expect(readFileSync(join(cwd, 'by-model.csv'), 'utf8')).toBe(readFileSync(join(cwd, 'by-monitor.csv'), 'utf8'));
  },
);
