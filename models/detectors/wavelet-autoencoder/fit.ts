import { InputError } from '../../../foundation/errors.ts';
import { channelOf } from '../../neural/channel.ts';
import { descend } from '../../neural/descent.ts';
import { decodeHalves, encodeHalves } from '../../neural/network.ts';
import { columnOf, quantile, sortedFinite } from '../../statistics.ts';
import type { FitContext, Row } from '../detector.ts';
import { architectureOf, type Shape } from './architecture.ts';
import { BATCH_SIZE, examplesOf } from './examples.ts';
import { historyOf } from './history.ts';
import { mostLevels, type Parameters } from './parameters.ts';
import { Rebuilder } from './rebuilder.ts';

const LEAST_WINDOWS = 8;
const MOST_MEASURED_WINDOWS = 400;
const SPREAD_QUANTILE = 0.9;
const WINDOWS_PER_BATCH_DRAWN = 64;
/** A classifier gets the most, because it idles for some hundreds of batches before it finds a slight fault. */
const BATCHES_PER_ROUND = { least: 10, most: 100 };
const SCHEDULE = { batchSize: BATCH_SIZE, patience: 16, rate: 0.005, knee: 1 };

export interface Settings extends Omit<Shape, 'classifies' | 'levels'> {
  readonly levels?: number;
  readonly rounds: number;
  readonly supervised: boolean;
}

const DEFAULT_LEVELS = 3;

function levelsOf({ window, levels }: Settings): number {
  const most = mostLevels(window);
  if (levels === undefined || levels <= most) return levels ?? Math.min(DEFAULT_LEVELS, most);
  throw new InputError(
    `${levels} wavelet levels need a "window" of at least ${2 ** (levels + 1)} rows. Lengthen it, or set "levels" to ${most} or less.`,
  );
}

/** 0 where there is no reading. */
function spreadsOf(rebuilder: Rebuilder, table: Float32Array, windows: readonly number[]): number[] {
  const count = Math.min(windows.length, MOST_MEASURED_WINDOWS);
  const errors = Array.from(rebuilder.squares, () => new Float64Array(count));
  for (let index = 0; index < count; index++) {
    rebuilder.rebuild(table, windows[Math.floor((index * windows.length) / count)]);
    errors.forEach((column, place) => {
      column[index] = Math.sqrt(rebuilder.squares[place] / rebuilder.counts[place]);
    });
  }
  return errors.map((column) => quantile(sortedFinite(column), SPREAD_QUANTILE) || 0);
}

export function fit(rows: readonly Row[], settings: Settings, context: FitContext): Parameters {
  const { inputs, seed, onProgress, note } = context;
  const { window, hidden, filters } = settings;
  const levels = levelsOf(settings);
  const channels = inputs.map((_, input) => channelOf(sortedFinite(columnOf(rows, input))));
  const labelled = settings.supervised ? context.labelled : undefined;
  const history = historyOf(labelled ?? [{ rows, abnormal: new Uint8Array(rows.length) }], channels, window);
  const { table, healthy, faulty } = history;
  if (healthy.length < LEAST_WINDOWS) {
    throw new InputError(
      `The history has too few unbroken healthy stretches for a window of ${window} rows. Give a longer one, or shorten "window".`,
    );
  }
  const shape = { window, levels, hidden, filters, classifies: faulty.length >= LEAST_WINDOWS };
  if (labelled && !shape.classifies)
    note?.('Too few rows are labelled to learn the fault from, so the model knows only what is healthy.');

  const examples = examplesOf(history, shape, channels);
  const { least, most } = BATCHES_PER_ROUND;
  const wanted = Math.ceil(healthy.length / WINDOWS_PER_BATCH_DRAWN);
  const batchesPerRound = shape.classifies ? most : Math.min(most, Math.max(least, wanted));
  const schedule = {
    ...SCHEDULE,
    batchesPerRound,
    checks: 5 * batchesPerRound,
    mostRounds: settings.rounds,
    seed,
    onProgress,
  };
  const { checked, final } = descend(architectureOf(shape, inputs.length), examples, schedule);

  const rebuilder = new Rebuilder(shape, channels, decodeHalves(encodeHalves(checked)));
  const earlier = spreadsOf(rebuilder, table, healthy.slice(0, examples.split));
  const later = spreadsOf(rebuilder, table, healthy.slice(examples.split));
  const spreads = earlier.map((spread, place) => {
    const channel = channels[Math.floor(place / (levels + 1))];
    const least = channel.scale === 0 ? 1 : channel.spread / channel.scale;
    return Number(Math.max(least, spread, later[place]).toPrecision(4));
  });
  return { ...shape, channels, spreads, weights: encodeHalves(final) };
}
