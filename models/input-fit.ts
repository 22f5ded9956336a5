// Tells a wrong input from a faulty one. Being far from normal is never enough: that is what a fault looks like.
// A column is wrong only if it is far from normal throughout, and a swap or a change of unit makes it normal again.
import { formatQuantity } from '../foundation/quantity.ts';
import type { InputNormal, Model } from './model.ts';
import { countOf, finiteOf, quantile } from './statistics.ts';
import type { Table } from './table.ts';

export interface Misfit {
  /** Indexes of the inputs concerned. */
  readonly inputs: readonly number[];
  readonly reason: string;
}

type Range = Pick<InputNormal, 'low' | 'median' | 'high'>;

/** `second = factor * first + offset` */
type Conversion = readonly [first: string, second: string, factor: number, offset?: number];

const CONVERSIONS: readonly Conversion[] = [
  ['°C', '°F', 1.8, 32],
  ['°C', 'K', 1, 273.15],
  ['m', 'ft', 3.28084],
  ['m', 'in', 39.3701],
  ['in', 'mm', 25.4],
  ['bar', 'psi', 14.5038],
  ['psi', 'kPa', 6.89476],
  ['L/s', 'm³/h', 3.6],
  ['L/s', 'gpm', 15.8503],
  ['m³/h', 'gpm', 4.40287],
  ['Hz', 'rpm', 60],
  ['m³/s', 'm³/h', 3600],
  ['cm', 'mm', 10],
  ['m', 'cm', 100],
  ['kW', 'W', 1000],
];
const LEAST_READINGS = 30;
const MOST_SAMPLES = 20_000;
/** Two ranges are alike if their widths are within this factor. */
const WIDTH_RATIO = 3;
const CLOSE_WIDTH_RATIO = 1.5;

/** The column's range, if that lies wholly outside the normal one. */
function strayRangeOf(column: Float64Array, normal: Range): Range | undefined {
  const readings = finiteOf(column);
  if (readings.length < LEAST_READINGS) return undefined;
  const stride = Math.ceil(readings.length / MOST_SAMPLES);
  const sample = new Float64Array(Math.ceil(readings.length / stride)).map((_, at) => readings[at * stride]);
  // The usual case, which needs no sorting.
  if (countOf(sample, (value) => value >= normal.low && value <= normal.high) > sample.length / 2) return undefined;
  const sorted = sample.sort();
  const seen = { low: quantile(sorted, 0.01), median: quantile(sorted, 0.5), high: quantile(sorted, 0.99) };
  return seen.low > normal.high || seen.high < normal.low ? seen : undefined;
}

/** 0 for equal widths; infinite or NaN if either never moves, which a dead sensor can do at any value. */
function widthMismatch(seen: Range, normal: Range): number {
  return Math.abs(Math.log((seen.high - seen.low) / (normal.high - normal.low)));
}

function isLike(seen: Range, normal: Range): boolean {
  return seen.median >= normal.low && seen.median <= normal.high && widthMismatch(seen, normal) < Math.log(WIDTH_RATIO);
}

/** Some factor brings almost any range near another, so a change of unit must fit more closely than a swap. */
function isCloseTo(seen: Range, normal: Range): boolean {
  const isCentred = Math.abs(seen.median - normal.median) <= (normal.high - normal.low) / 4;
  return isCentred && widthMismatch(seen, normal) < Math.log(CLOSE_WIDTH_RATIO);
}

/** How a reading in another unit would be put right, and what to call that mistake. */
const CORRECTIONS = CONVERSIONS.flatMap(([first, second, factor, offset = 0]) => [
  { mistake: `${second} for ${first}`, correct: (value: number) => (value - offset) / factor },
  { mistake: `${first} for ${second}`, correct: (value: number) => value * factor + offset },
]);

/** A shifted sensor keeps its width, so a unit explains a column only if it explains the width as well. */
function unitMistake(seen: Range, normal: Range): string | undefined {
  const fitting = CORRECTIONS.flatMap(({ mistake, correct }) => {
    const corrected = { low: correct(seen.low), median: correct(seen.median), high: correct(seen.high) };
    const fits = isCloseTo(corrected, normal) && widthMismatch(corrected, normal) <= widthMismatch(seen, normal) + 1e-6;
    return fits ? { mistake, distance: Math.abs(corrected.median - normal.median) } : [];
  });
  return fitting.sort((one, other) => one.distance - other.distance)[0]?.mistake;
}

/** The table's columns, in the model's order, that are plainly swapped or in another unit. */
export function misfitsOf({ inputs, training }: Pick<Model, 'inputs' | 'training'>, table: Table): Misfit[] {
  const strays = (training?.normals ?? []).flatMap((normal, input) => {
    const seen = strayRangeOf(table.values[input], normal);
    return seen ? { input, seen, normal } : [];
  });
  const span = ({ low, high }: Range): string => `${formatQuantity(low)} to ${formatQuantity(high)}`;
  return strays.flatMap(({ input, seen, normal }) => {
    const found = `Column "${table.columns[input]}" reads ${span(seen)}, but the model learnt "${inputs[input]}" at ${span(normal)}.`;
    const home = strays.find((other) => isLike(seen, other.normal));
    if (home && strays.some((other) => isLike(other.seen, normal))) {
      return {
        inputs: [input, home.input],
        reason: `${found} It looks like "${inputs[home.input]}": are they swapped?`,
      };
    }
    const mistake = unitMistake(seen, normal);
    return mistake ? { inputs: [input], reason: `${found} It looks like another unit, such as ${mistake}.` } : [];
  });
}
