import { findColumn } from './column-names.ts';
import { isMostly, type Layout } from './layout.ts';
import type { ReadOptions } from './options.ts';
import { FileProblem, tidy } from './sheet.ts';
import { valueColumns } from './wide-table.ts';

/** The columns of a table that has one row for each reading. */
export interface LongLayout {
  readonly tagAt: number;
  /** Usually one. Ignition has one for each type of value, and fills one of them. */
  readonly valuesAt: readonly number[];
  /** The site and the device, where tags are only unique within one. */
  readonly ownersAt: readonly number[];
  /** Which of `ownersAt` goes before the tags whenever it varies. The others do where tags would clash. */
  readonly mainOwner: number;
  readonly qualityAt?: number;
  readonly unitAt?: number;
  /** False if the values' header names a quantity, so that with a single tag this is an ordinary wide table. */
  readonly isCertain: boolean;
  /** Whether the tags' header names a machine, so that they may be its states. */
  readonly mayBeStates: boolean;
}

// Each list is in order of preference, and is matched against names without case, spaces or punctuation.
const OWNER = /^(?:device|asset|machine|equipment|site|station|location|turbine|pump)(?:name|id)?$/;
const TAG = [
  /^(?:tag|(?:pi|data)?point|var(?:iable)?|param(?:eter)?|signal|channel|metric|item|field|series)(?:name|path)?$/,
  /^(?:sensor(?:name)?|name|path|key|measurement|messstelle)$/,
  /^(?:tag|point|variable|parameter|signal|channel|item|sensor|node|series)(?:id|index|code)$/,
  OWNER,
];
const VALUE = /^(?:(?:tag|var|float|int|numeric|data)?value|val|reading|result|(?:mess)?wert|valeur|valor)$/;
const QUALITY = [
  /^(?:opcquality|dataintegrity)$/,
  /^(?:data)?quality(?:code|flag)?$/,
  /^(?:status(?:code)?|validity|qual|qc|q|flag)$/,
];
const UNIT = /^(?:(?:eng(?:ineering)?)?units?|uom|eu|einheit)$/;
/** What a machine is doing, and never what it is called. */
const STATE = /^(?:idle|pumping|running|run|stopped|stop|on|off|fault|tripped|auto|manual|none)$/i;

export function findLongLayout(layout: Layout, options: ReadOptions): LongLayout | undefined {
  if (options.tag === 'none') return undefined;
  const { names, contents, time, sample } = layout;
  const columns = valueColumns(layout).map((name) => names.indexOf(name));
  const keys = names.map((name) => name.toLowerCase().replace(/[^a-z\d]/g, ''));
  const named = (patterns: readonly RegExp[], among = columns): number | undefined =>
    patterns.flatMap((pattern) => among.filter((at) => pattern.test(keys[at])))[0];

  const qualityAt = named(QUALITY);
  const unitAt = named([UNIT]);
  const rest = columns.filter((at) => at !== qualityAt && at !== unitAt);
  const namedValues = options.value ? [findColumn(options.value, names)] : rest.filter((at) => VALUE.test(keys[at]));
  const filled = rest.filter((at) => sample.filter(({ cells }) => tidy(cells[at])).length > 0.9 * sample.length);
  // Beside a column called "value" a tag may be a number. Elsewhere, numbers under "signal" are readings.
  const isCode = (at: number): boolean =>
    namedValues.length > 0 && (/^tag|id$/.test(keys[at]) || sharesTimes(layout, at));
  const labels = filled.filter((at) => !namedValues.includes(at) && (contents[at] === 'text' || isCode(at)));
  const tagAt = options.tag
    ? findColumn(options.tag, names)
    : (named(TAG, labels) ?? labels.find((at) => contents[at] === 'text' && sharesTimes(layout, at)));
  if (tagAt === undefined) return undefined;

  const valuesAt =
    namedValues.length > 0 ? namedValues : rest.filter((at) => at !== tagAt && contents[at] === 'number');
  const isOneValue =
    valuesAt.length === 1 || (valuesAt.length > 1 && valuesAt.every((at) => /^(?:float|int)/.test(keys[at])));
  const isCertain = !!options.tag || (namedValues.length > 0 && !OWNER.test(keys[tagAt]));
  if (isCertain && !time) throw new FileProblem('a table of tags needs a time column. Name it with --time.');
  if (options.tag && !isOneValue) throw new FileProblem("name the column that holds the tags' values with --value.");
  if (!time || !isOneValue) return undefined;
  // Machines may be numbered, but 0 and 1 under "pump" are its state.
  const isNumbering = (at: number): boolean => sample.every(({ cells }) => /^0*[1-9]\d*$/.test(tidy(cells[at])));
  const isNaming = (at: number): boolean => labels.includes(at) && !isMostly(sample, at, STATE);
  const ownersAt = filled.filter(
    (at) => OWNER.test(keys[at]) && at !== tagAt && !valuesAt.includes(at) && (isNaming(at) || isNumbering(at)),
  );
  const mainOwner = ownersAt.findIndex(isNaming);
  const mayBeStates = !isCertain && /^(?:device|asset|machine|equipment|turbine|pump)$/.test(keys[tagAt]);
  return { tagAt, valuesAt, ownersAt, mainOwner, qualityAt, unitAt, isCertain, mayBeStates };
}

/**
 * Whether the tags are one machine's states: they follow each other in time, where those of several machines overlap
 * or take turns. `series` numbers each row's tag.
 */
export function areStates(long: LongLayout, tags: string[], times: Float64Array, series?: Float64Array): boolean {
  if (!long.mayBeStates || !series) return false;
  const direction = times[times.length - 1] - times[0];
  let changes = 0;
  let overlaps = 0;
  for (let row = 1; row < times.length; row++) {
    if (series[row] === series[row - 1]) continue;
    changes += 1;
    if ((times[row] - times[row - 1]) * direction <= 0) overlaps += 1;
  }
  if (3 * overlaps >= changes) return false;
  const areNumbered = tags.every((tag) => /\d/.test(tag));
  return (
    tags.some((tag) => STATE.test(tag)) ||
    (long.tagAt > long.valuesAt[0] && !areNumbered && 3 * changes <= times.length)
  );
}

/** Whether rows share their times, and this column tells them apart with a few values that recur. */
function sharesTimes({ sample, time }: Layout, at: number): boolean {
  if (!time) return false;
  const distinct = (...columns: number[]): number =>
    new Set(sample.map(({ cells }) => columns.map((column) => cells[column]).join('\n'))).size;
  const timeAt = [time.at, time.clockAt ?? time.at, time.halfAt ?? time.at];
  const most = 0.75 * sample.length;
  return distinct(...timeAt) < most && distinct(at) < most && distinct(...timeAt, at) > 0.9 * sample.length;
}
