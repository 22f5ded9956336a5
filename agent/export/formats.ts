import { QUALITY_NAMES, Quality } from '../../drivers/frame.ts';
import type { StoredFrame } from '../store/readings/stored-frame.ts';
import type { Summary } from '../store/readings/summary-codec.ts';
import type { Selection } from './selection.ts';

const STATISTICS = ['min', 'mean', 'max'] as const;

/** Devices that answered in the same millisecond share a row. Names need no quoting, and cannot be formulas. */
export function* csvLines(
  frames: Iterable<StoredFrame>,
  { points, picks }: Selection,
  marksEstimates = false,
): Generator<string> {
  const columns = marksEstimates ? [...points, ...points.map((point) => `${point}.estimated`)] : points;
  yield ['time', ...columns].join(',');
  const commas = ','.repeat(columns.length);
  const cells = new Float64Array(columns.length);
  // Most cells of a row belong to other devices, so only the filled ones are visited.
  const filled = new Set<number>();
  const takeRow = (time: number): string => {
    let line = new Date(time).toISOString();
    let written = 0;
    for (const column of Int32Array.from(filled).sort()) {
      line += commas.slice(written, column + 1) + cells[column];
      written = column + 1;
    }
    filled.clear();
    return line + commas.slice(written);
  };
  let time: number | undefined;
  for (const frame of frames) {
    if (time !== undefined && frame.time !== time) yield takeRow(time);
    time = frame.time;
    for (const { index, column } of picks.get(frame.layout) ?? []) {
      if (Number.isNaN(frame.values[index])) continue;
      cells[column] = frame.values[index];
      filled.add(column);
      if (!marksEstimates) continue;
      cells[points.length + column] = Number(frame.quality[index] === Quality.estimated);
      filled.add(points.length + column);
    }
  }
  if (time !== undefined) yield takeRow(time);
}

export function* jsonLines(frames: Iterable<StoredFrame>, { picks }: Selection): Generator<string> {
  const keys = new Map(
    [...picks.keys()].map((layout) => [layout, layout.points.map(({ name }) => `${JSON.stringify(name)}:`)]),
  );
  for (const { time, layout, values, quality, unsynchronised } of frames) {
    const layoutKeys = keys.get(layout) ?? [];
    let valueText = '';
    let qualityText = '';
    for (const { index } of picks.get(layout) ?? []) {
      const key = valueText ? `,${layoutKeys[index]}` : layoutKeys[index];
      valueText += key + (Number.isNaN(values[index]) ? 'null' : values[index]);
      qualityText += `${key}"${QUALITY_NAMES[quality[index]]}"`;
    }
    const head = `"time":"${new Date(time).toISOString()}","device":${JSON.stringify(layout.device)}`;
    yield `{${head},"values":{${valueText}},"quality":{${qualityText}}${unsynchronised ? ',"clock":"unsynchronised"' : ''}}`;
  }
}

export function* csvSummaryLines(rows: Iterable<Summary>, { points }: Selection): Generator<string> {
  yield ['time', ...points.flatMap((point) => STATISTICS.map((statistic) => `${point}.${statistic}`))].join(',');
  for (const row of rows) {
    const cells = points.flatMap((_, column) =>
      STATISTICS.map((statistic) => (row.count[column] > 0 ? row[statistic][column] : '')),
    );
    yield [new Date(row.time).toISOString(), ...cells].join(',');
  }
}

export function* jsonSummaryLines(rows: Iterable<Summary>, { points }: Selection): Generator<string> {
  for (const { time, count, min, mean, max } of rows) {
    const entries = points.map((point, column) => [
      point,
      { count: count[column], min: min[column], mean: mean[column], max: max[column] },
    ]);
    yield JSON.stringify({ time: new Date(time).toISOString(), points: Object.fromEntries(entries) });
  }
}
