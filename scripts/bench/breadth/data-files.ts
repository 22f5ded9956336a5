// Seeded inputs, made in the working folder when first asked for. Each function returns the file's name.
import { existsSync, writeFileSync } from 'node:fs';
import { DAY, MINUTE } from '../../../foundation/duration.ts';
import { seededRandom } from '../../../foundation/random.ts';
import { START } from '../filled-store.ts';

export const INTERVAL = 5 * MINUTE;
const [FAULT_EVERY, FAULT_ROWS] = [1500, 60];

export const count = <T>(length: number, item: (index: number) => T): T[] =>
  Array.from({ length }, (_, index) => item(index));

export function made(name: string, lines: () => Iterable<string>): string {
  if (!existsSync(name)) writeFileSync(name, `${[...lines()].join('\n')}\n`);
  return name;
}

interface Row {
  readonly time: string;
  readonly values: string[];
  readonly fault: number;
}

/** Each signal follows a daily load and has a wander and noise of its own. A labelled fault shifts every third one. */
function* plantRows(rows: number, columns: number, seed: number): Generator<Row> {
  const random = seededRandom(seed);
  const wanders = new Float64Array(columns);
  let demand = 0;
  for (let row = 0; row < rows; row++) {
    const time = START + row * INTERVAL;
    const fault = Number(row % FAULT_EVERY >= FAULT_EVERY - FAULT_ROWS);
    demand = 0.98 * demand + 0.1 * random.normal();
    const load = Math.sin((2 * Math.PI * time) / DAY) + demand;
    const values = count(columns, (column) => {
      wanders[column] = 0.9 * wanders[column] + 0.05 * random.normal();
      const shift = column % 3 === 1 ? 2 * fault : 0;
      const level = load * (1 + (column % 4)) + wanders[column] + shift + 0.05 * random.normal();
      return (50 + 7 * column + level).toFixed(3);
    });
    yield { time: new Date(time).toISOString(), values, fault };
  }
}

export const signalNames = (columns: number): string[] => count(columns, (column) => `plant.s${column}`);

export const plantFile = (rows: number, columns: number, seed = 1): string =>
  made(`plant-${rows}x${columns}-${seed}.csv`, function* () {
    yield `time,${signalNames(columns)},fault`;
    for (const { time, values, fault } of plantRows(rows, columns, seed)) yield `${time},${values},${fault}`;
  });

/** A row for each reading, as historians write. */
export const longFile = (rows: number, columns: number): string =>
  made(`long-${rows}x${columns}.csv`, function* () {
    yield 'time,tag,value';
    for (const { time, values } of plantRows(rows, columns, 1))
      yield* values.map((value, column) => `${time},s${column},${value}`);
  });

export const jsonFile = (rows: number): string =>
  made(`plant-${rows}.jsonl`, () =>
    plantRows(rows, 3, 1).map(({ time, values: [a, b, c] }) =>
      JSON.stringify({ time, device: 'plant', values: { s0: Number(a), s1: Number(b), s2: Number(c) } }),
    ),
  );

export const turbineFile = (rows: number, seed = 1): string =>
  made(`turbine-${rows}-${seed}.csv`, function* () {
    const random = seededRandom(seed);
    let gust = 0;
    yield 'time,wind,power,temperature,fault';
    for (let row = 0; row < rows; row++) {
      const time = START + row * INTERVAL;
      gust = 0.98 * gust + 0.6 * random.normal();
      const wind = Math.abs(8 + gust);
      const power = 2000 * Math.min(1, (wind / 12) ** 3) * (1 + 0.03 * random.normal());
      const temperature = 7 + 8 * Math.sin(time / DAY) + random.normal();
      yield `${new Date(time).toISOString()},${[wind, power, temperature].map((value) => value.toFixed(2))},0`;
    }
  });

/** A pump empties the well from 2 m to 1 m, with a row every 10 s. */
export const wellFile = (rows: number): string =>
  made(`well-${rows}.csv`, function* () {
    const random = seededRandom(1);
    let [level, running] = [1.5, 0];
    yield 'time,plant.s0,plant.running';
    for (let row = 0; row < rows; row++) {
      const time = START + row * 10_000;
      level += 0.01 + 0.004 * Math.sin((2 * Math.PI * time) / DAY) - 0.04 * running;
      if (level > 2 || level < 1) running = Number(level > 2);
      yield `${new Date(time).toISOString()},${(level + 0.003 * random.normal()).toFixed(3)},${running}`;
    }
  });

export const registerList = (rows: number): string =>
  made(`registers-${rows}.csv`, () => [
    'Name,Address,Type,Unit',
    ...count(rows, (row) => `Phase ${row} current,${2 * row},float32,A`),
  ]);
