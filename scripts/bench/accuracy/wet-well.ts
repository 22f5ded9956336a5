import { writeFileSync } from 'node:fs';
import { randomStation, type StationDesign } from '../../../drivers/simulator/pump-station/design.ts';
import { PumpStation } from '../../../drivers/simulator/pump-station/plant.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../../foundation/duration.ts';
import { type AccuracySet, percent, type Result, readRecords } from './data-set.ts';
import type { TimedRow, Workbench } from './workbench.ts';

/** The detector was tuned on seeds below 100. */
const SEEDS = [101, 102, 103, 104, 105, 106];
const VARIABLE_SPEED_SEEDS = [107, 108];
const START = Date.UTC(2026, 0, 5);
const POLL = 5 * SECOND;
// A healthy week; a storm that the pumps can lift; one that they cannot; then pump 1 loses 15%.
const STORM = START + 7 * DAY;
const FLOOD = START + 7.6 * DAY;
const WEAR = START + 8.5 * DAY;
const END = START + 9.5 * DAY;
const COLUMNS = ['plc.level', 'plc.p1', 'plc.p2', 'plc.float', 'plc.speed1', 'plc.speed2'];

function configFor({ area, overflowLevel, floatLevel, drive }: StationDesign): string {
  const points = Object.fromEntries(COLUMNS.map((column, at) => [column.slice(4), { table: 'holding', address: at }]));
  const well = {
    kind: 'wet-well',
    inputs: COLUMNS.slice(0, 3),
    area,
    overflow: overflowLevel,
    float: { point: 'plc.float', at: floatLevel },
    speeds: drive === 'variable' ? COLUMNS.slice(4) : undefined,
  };
  const buses = { lan: { type: 'modbus-tcp', host: '127.0.0.1' } };
  return JSON.stringify({ buses, devices: { plc: { bus: 'lan', every: '5s', points } }, monitors: { well } });
}

function simulate(seed: number, design: StationDesign) {
  const plant = new PumpStation(seed, START, design);
  plant.addStorm({ start: STORM, duration: 6 * HOUR, peak: 0.8 });
  plant.addStorm({ start: FLOOD, duration: 10 * HOUR, peak: 1.3 });
  const rows: TimedRow[] = [];
  for (let time = START; time < END; time += POLL) {
    plant.pumps[0].capacityLoss = time >= WEAR ? 0.15 : 0;
    plant.advanceTo(time);
    const running = plant.pumps.map((pump) => Number(pump.running));
    const speeds = plant.pumps.map(({ speed }) => speed.toFixed(2));
    rows.push({ time, values: [plant.radarLevel, ...running, Number(plant.floatHigh), ...speeds] });
  }
  return { rows, spilledAt: plant.spills[0].start };
}

/** The 95th percentile of the error of both pumps' flow points, over the healthy week. */
function flowError(pointsFile: string, { capacities }: StationDesign): number {
  const week = readRecords(pointsFile).slice(0, (STORM - START) / POLL);
  const errors = capacities.flatMap((capacity, pump) =>
    week
      .flatMap((row) => row[`well.p${pump + 1}-flow`] || [])
      .map((flow) => Math.abs(Number(flow) / (1000 * capacity) - 1)),
  );
  return Float64Array.from(errors).sort()[Math.floor(0.95 * errors.length)];
}

async function measure(seed: number, workbench: Workbench): Promise<Result> {
  const isFixed = !VARIABLE_SPEED_SEEDS.includes(seed);
  const design = randomStation(seed, { drive: isFixed ? 'fixed' : 'variable' });
  const { rows, spilledAt } = simulate(seed, design);
  const { path } = workbench.write(COLUMNS, rows);
  writeFileSync(`${path}.yaml`, configFor(design));
  const args = ['detect', path, '-c', `${path}.yaml`, '--monitor', 'well', '--scores', `${path}.points.csv`];
  const stdout = await workbench.output(args);
  const alarms = [...stdout.matchAll(/^(\S+) raised +well:(\S+)/gm)].map(([, time, name]) => ({
    time: Date.parse(time),
    name,
  }));

  const wear = alarms.find(({ time, name }) => time >= WEAR && name === 'capacity:p1');
  const caughtAfter = (wear?.time ?? Infinity) - WEAR;
  const warning = alarms.findLast(({ time, name }) => name === 'overflow' && time >= FLOOD && time <= spilledAt);
  const lead = spilledAt - (warning?.time ?? spilledAt);
  const isStormy = (time: number): boolean => time >= STORM && time < WEAR;
  const strays = alarms.filter(({ time, name }) => isStormy(time) && name !== 'overflow' && name !== 'spill');
  const falseAlarms = alarms.filter((alarm) => !isStormy(alarm.time) && alarm !== wear);
  const error = isFixed ? flowError(`${path}.points.csv`, design) : 0;
  return {
    cells: [
      `${design.area.toFixed(1)} m², ${Math.round(1000 * design.capacities[0])} L/s, ${design.drive}`,
      isFixed ? percent(error) : '-',
      isFixed ? `${(caughtAfter / HOUR).toFixed(1)} h` : '-',
      `${Math.floor(lead / MINUTE)} min`,
      ...[strays, falseAlarms].map((list) => list.map(({ name }) => name).join(', ') || '0'),
    ],
    isMet:
      error <= 0.03 &&
      (!isFixed || caughtAfter <= DAY) &&
      lead >= 15 * MINUTE &&
      strays.length + falseAlarms.length === 0,
  };
}

export const wetWell: AccuracySet = {
  name: 'wet-well',
  isSimulated: true,
  kinds: ['wet-well'],
  target: 'flow within 3%, a 15% loss caught within a day, overflow warned 15 min ahead, and no other alarm',
  headings: ['Station', 'Flow error', '15% loss caught in', 'Warning', 'Other storm alarms', 'False alarms'],
  prepare: (_, workbench) => async () => {
    const results: Result[] = [];
    for (const seed of [...SEEDS, ...VARIABLE_SPEED_SEEDS]) results.push(await measure(seed, workbench));
    return results;
  },
};
