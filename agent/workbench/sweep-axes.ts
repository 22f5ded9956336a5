// What `--sweep` asks for: the settings to vary, and their values.
import { formatDuration, type Milliseconds, parseDuration } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { formatQuantity } from '../../foundation/quantity.ts';
import { suggest } from '../../foundation/suggestion.ts';
import type { Model } from '../../models/model.ts';
import { counted } from '../cli/output.ts';

const MOST_POINTS = 200;
const RANGE_POINTS = 5;
const WINDOW_ROWS = [8, 16, 32, 64];

interface Dial {
  readonly isDuration?: boolean;
  readonly most?: number;
  readonly example: string;
  usual(model: Model): number[];
}

const inRows = (counts: number[]) => (model: Model) => counts.map((rows) => rows * model.interval);

const DIALS = {
  window: { isDuration: true, example: '1h,2h or 1h:4h:30m', usual: inRows(WINDOW_ROWS) },
  vote: { isDuration: true, example: '1h,2h or 1h:4h:30m', usual: inRows(WINDOW_ROWS) },
  step: { isDuration: true, example: '10m,30m or 10m:1h:10m', usual: inRows([1, 2, 4]) },
  tau: { most: 1, example: '0.25,0.5 or 0.1:1:0.1', usual: () => [0.1, 0.25, 0.5, 0.75, 0.9, 1] },
  threshold: {
    example: '1,2,5 or 1:3:0.5',
    usual: ({ threshold }) => [0.5, 0.7, 1, 1.4, 2, 3].map((factor) => factor * (threshold || 1)),
  },
} satisfies Record<string, Dial>;

export type SweptName = keyof typeof DIALS;
/** One combination of values. Durations are in milliseconds. */
export type SweepPoint = Partial<Record<SweptName, number>>;

const NAMES = Object.keys(DIALS) as SweptName[];
const dialOf = (name: SweptName): Dial => DIALS[name];
const tooMany = (): InputError =>
  new InputError(`A sweep takes at most ${MOST_POINTS} combinations. Give fewer values.`);

export function shownValue(name: SweptName, value: number, interval: Milliseconds): string {
  return dialOf(name).isDuration
    ? `${formatDuration(value)} (${counted(Math.round(value / interval), 'row')})`
    : formatQuantity(value);
}

export function jsonKey(name: SweptName): string {
  return dialOf(name).isDuration ? `${name}Ms` : name;
}

/** A duration may be typed as a number of rows, and is rounded to whole rows. */
function valuesOf(name: SweptName, typed: string, interval: Milliseconds): number[] {
  const { isDuration, most = Number.MAX_VALUE, example } = dialOf(name);
  const what = isDuration
    ? 'numbers of rows or durations with their units'
    : `numbers above 0${most === 1 ? ' and up to 1' : ''}`;
  const refusal = new InputError(`--sweep ${name}=${typed} must list ${what}, or be a rising range: ${example}.`);
  const read = (text: string): number => {
    const value = isDuration ? (parseDuration(text.trim()) ?? Number(text) * interval) : Number(text);
    if (value > 0 && value <= most) return value;
    throw refusal;
  };
  return typed.split(',').flatMap((piece) => {
    const [from, to = from, step = (to - from) / (RANGE_POINTS - 1), ...rest] = piece.split(/:|\.\./).map(read);
    if (rest.length > 0 || to < from) throw refusal;
    const length = to === from ? 1 : Math.floor((to - from) / step + 1e-9) + 1;
    if (length > MOST_POINTS) throw tooMany();
    const values = Array.from({ length }, (_, index) => Number((from + index * step).toPrecision(12)));
    return isDuration ? values.map((value) => Math.max(1, Math.round(value / interval)) * interval) : values;
  });
}

/** Every combination of the values typed, each as `NAME` or `NAME=VALUES`. */
export function sweepPoints(typed: readonly string[], model: Model): { names: SweptName[]; points: SweepPoint[] } {
  const names: SweptName[] = [];
  let points: SweepPoint[] = [{}];
  for (const axis of typed) {
    const [key, ...rest] = axis.split('=');
    const name = NAMES.find((candidate) => candidate === key.trim().toLowerCase());
    if (!name) throw new InputError(`--sweep cannot vary "${key}". ${suggest(key, NAMES)}`);
    if (names.includes(name)) throw new InputError(`--sweep names "${name}" twice. List its values once.`);
    names.push(name);
    const values = new Set(
      rest.length > 0 ? valuesOf(name, rest.join('='), model.interval) : dialOf(name).usual(model),
    );
    if (points.length * values.size > MOST_POINTS) throw tooMany();
    points = points.flatMap((point) => [...values].map((value) => ({ ...point, [name]: value })));
  }
  return { names, points };
}
