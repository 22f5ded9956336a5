import { z } from 'zod';
import { choice } from '../../foundation/choice.ts';
import { duration, formatDuration, MINUTE, SECOND } from '../../foundation/duration.ts';
import { suggest } from '../../foundation/suggestion.ts';
import { pointsOf, type Station } from '../../models/wet-well/station.ts';
import { PRIORITIES, type Priority } from '../alarms/event.ts';
import { NAME, NAME_RULE } from '../config/name.ts';
import type { ConfigSource } from '../config/source.ts';
import { DERIVED, type VirtualDevice } from '../derived/section.ts';
import type { PointCatalog } from '../polling/point-catalog.ts';

export const WET_WELL = 'wet-well';
const METRES = new Map(Object.entries({ m: 1, cm: 0.01, mm: 0.001, ft: 0.3048, in: 0.0254 }));
const SLOWEST_POLL = 15 * SECOND;
const MOST_PUMPS = 8;

const size = z.number().positive();
export const wellSchema = z.strictObject({
  kind: choice([WET_WELL]).describe('`wet-well`.'),
  level: z.string().optional().describe('The point that gives the depth of water, in m, cm, mm, ft or in.'),
  pumps: z
    .array(z.string())
    .min(1)
    .max(MOST_PUMPS)
    .optional()
    .describe('For each pump, a point that is non-zero while it runs.'),
  inputs: z
    .array(z.string())
    .min(2)
    .max(MOST_PUMPS + 1)
    .optional()
    .describe('In place of `level` and `pumps`: the level, then the run states.'),
  area: z
    .union([size, z.array(z.tuple([z.number(), size])).min(1)])
    .optional()
    .describe('The water surface in square metres, or a list of `[level, area]` pairs. Give this or `diameter`.'),
  diameter: size.optional().describe('Of a round well, in metres.'),
  overflow: size.describe("The level at which the well spills, in the level point's unit."),
  float: z
    .strictObject({
      point: z.string().describe('A point that is non-zero while the float is lifted.'),
      at: size.describe("The level that lifts it, in the level point's unit."),
    })
    .optional()
    .describe('A float switch to check the level meter against.'),
  speeds: z
    .array(z.string())
    .optional()
    .describe("At a variable-speed station, each pump's speed point. Pump flow is then not told."),
  warning: duration(MINUTE).prefault('1h').describe('Alarms when overflow is this near and the pumps are not coping.'),
  capacityLoss: z
    .number()
    .min(3)
    .max(90)
    .default(10)
    .describe('The percentage of its baseline flow that a pump may lose.'),
  mostStarts: z.int().min(1).default(15).describe('The starts in an hour that one pump may make.'),
  twins: z.boolean().default(true).describe('The pumps are of one size, so each is compared with the others.'),
  priority: choice(PRIORITIES)
    .default('medium')
    .describe('The priority of pump alarms. Overflow, spill and float alarms are at least `high`.'),
  asset: z.string().regex(NAME, NAME_RULE).optional().describe("For maintenance. If left out, the monitor's name."),
  shadow: z.boolean().default(false).describe('Records its alarms without paging anyone.'),
});

type WellKeys = z.infer<typeof wellSchema>;

export interface WellConfig {
  readonly name: string;
  /** The level, the run states, any speeds, then any float: the order that `Well.see` numbers them in. */
  readonly inputs: readonly string[];
  readonly station: Station;
  readonly priority: Priority;
  readonly asset: string;
  readonly shadow: boolean;
}

export function isWell(source: ConfigSource, monitor: string): boolean {
  return (
    String(source.peek(['monitors', monitor, 'kind']))
      .trim()
      .toLowerCase() === WET_WELL
  );
}

/** A pump is called after its device or, where the pumps share one, after its point. */
function pumpNames(points: readonly string[]): string[] {
  const devices = points.map((point) => point.split('.')[0]);
  const names = points.map((point) => point.slice(point.indexOf('.') + 1));
  const whole = points.map((point) => point.replaceAll('.', '-'));
  return [devices, names].find((list) => new Set(list).size === points.length && !list.includes(DERIVED)) ?? whole;
}

function* mistakesIn(keys: WellKeys, pumps: readonly string[], inputs: readonly string[]): Generator<string> {
  const { area, diameter, speeds } = keys;
  if (keys.inputs ? keys.level || keys.pumps : !keys.level || !keys.pumps) {
    yield 'needs "level" and "pumps", or else "inputs" with the level and then the run states.';
  }
  if ((area === undefined) === (diameter === undefined)) yield 'needs either "area" (m²) or "diameter" (m).';
  if (Array.isArray(area) && area.some(([level], row) => row > 0 && level <= area[row - 1][0])) {
    yield 'needs the rows of "area" in order of rising level.';
  }
  if (speeds && speeds.length !== pumps.length)
    yield `needs a point in "speeds" for each of its ${pumps.length} pumps.`;
  if (new Set(pumps).size < pumps.length || pumps.includes(inputs[0]))
    yield 'uses a point twice. Give each pump its own.';
}

/** A well may read derived points, and they may read it, so it joins `wells` only once its inputs are in the catalog. */
function readWell(source: ConfigSource, catalog: PointCatalog, name: string, wells: WellConfig[]): VirtualDevice[] {
  const path = ['monitors', name];
  const reject = (message: string): void => source.reject(path, `monitor "${name}" ${message}`);
  const keys = source.read(path, wellSchema);
  if (!keys) return [];
  const [level, ...runStates] = keys.inputs ?? [keys.level ?? '', ...(keys.pumps ?? [])];
  const inputs = [level, ...runStates, ...(keys.speeds ?? []), ...(keys.float ? [keys.float.point] : [])];
  const mistakes = [...mistakesIn(keys, runStates, inputs)];
  if (name === DERIVED || source.peek(['devices', name])) {
    mistakes.push('gives points under its own name, which a device has too. Rename one of them.');
  }
  for (const mistake of mistakes) reject(mistake);
  if (mistakes.length > 0) return [];
  const pumps = pumpNames(runStates);
  const points = pointsOf(pumps);
  catalog.declare(points.map((point) => `${name}.${point.name}`));

  const define = (): void => {
    for (const input of inputs) {
      if (input.startsWith(`${name}.`)) reject(`cannot use its own point "${input}".`);
      if (!catalog.names.has(input))
        reject(`uses point "${input}", which is not defined. ${suggest(input, [...catalog.names])}`);
    }
    if (!inputs.every((input) => catalog.find(input))) return;
    const { unit = 'm', every } = catalog.get(level);
    const metres = METRES.get(unit.trim().toLowerCase());
    if (!metres) {
      reject(`needs its level in m, cm, mm, ft or in, but ${level} is in "${unit}". Convert it in "derived".`);
      return;
    }
    const slowest = Math.max(...[level, ...runStates].map((input) => catalog.get(input).every));
    if (slowest > SLOWEST_POLL) {
      source.warn(
        path,
        `monitor "${name}" gets readings every ${formatDuration(slowest)}, so it may not tell pump flow. Poll every 1 to 10 s.`,
      );
    }
    const { diameter = 0, area = (Math.PI * diameter ** 2) / 4, priority, shadow, asset = name } = keys;
    const station: Station = {
      areas: Array.isArray(area) ? area.map(([at, surface]) => [at * metres, surface]) : [[0, area]],
      overflow: keys.overflow * metres,
      floatAt: keys.float && keys.float.at * metres,
      pumps,
      isVariableSpeed: keys.speeds !== undefined,
      areTwins: keys.twins,
      capacityLoss: keys.capacityLoss / 100,
      mostStarts: keys.mostStarts,
      warning: keys.warning,
      every: Math.max(...inputs.map((input) => catalog.get(input).every)),
      unit: { name: unit, metres },
    };
    catalog.add({ name, every, points });
    wells.push({ name, inputs, station, priority, asset, shadow });
  };
  return [{ name, inputs, define }];
}

export function readWells(
  source: ConfigSource,
  catalog: PointCatalog,
): { devices: VirtualDevice[]; wells: WellConfig[] } {
  const wells: WellConfig[] = [];
  const names = source.names(['monitors']).filter((name) => isWell(source, name));
  return { devices: names.flatMap((name) => readWell(source, catalog, name, wells)), wells };
}
