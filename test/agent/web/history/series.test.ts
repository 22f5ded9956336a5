import fc from 'fast-check';
import { expect, test } from 'vitest';
import { poolByPeriod } from '../../../../agent/export/periods.ts';
import { queryOf, selectPoints } from '../../../../agent/export/selection.ts';
import { readHistory } from '../../../../agent/store/readings/history.ts';
import { readSeries } from '../../../../agent/web/history/series.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../../../foundation/duration.ts';
import { pairsOf, storedSite, T } from './site.ts';

const seriesOf = ({ reader }, from, to, width, points = ['pump.flow'], configured = []) =>
  readSeries(reader, { points, configured, from: T + from, to: T + to, width });
const lineOf = (...query) => pairsOf(seriesOf(...query)[0].trace);
const gapHours = (line) => line.filter(([, value]) => value === null).map(([time]) => Math.round(time / HOUR));
const flowAt = (time) => (time === 2 * HOUR + 7000 ? 99 : time === 15 * HOUR ? -5 : 10 + ((time / SECOND) % 7));

/** The device is dead from hour 4 to 6, and the agent is stopped from 9 to 13. */
function troubledSite() {
  const site = storedSite();
  site.poll(0, 9 * HOUR - 77 * SECOND, SECOND, (time) => [
    time >= 4 * HOUR && time < 6 * HOUR ? 'timeout' : flowAt(time),
    1,
  ]);
  site.poll(13 * HOUR, 18 * HOUR, SECOND, (time) => [flowAt(time), 1]);
  return site;
}
const troubled = troubledSite();

test.each([20, 60, 1000, 4000])('spikes and gaps show at a width of %i', (width) => {
  const line = lineOf(troubled, 0, 18 * HOUR, width);
  expect(line.map(([, value]) => value)).toEqual(expect.arrayContaining([99, -5]));
  expect(Math.abs(line.find(([, value]) => value === 99)[0] - 2 * HOUR)).toBeLessThan((2 * 18 * HOUR) / width);
  expect(gapHours(line)).toEqual([5, 11]);
  expect(line.length).toBeLessThanOrEqual(2 * width + 2);
});

test('spikes and gaps outlive the readings, in their summaries', () => {
  const site = troubledSite();
  site.database.exec('DELETE FROM blocks; UPDATE segments SET is_raw = 0');
  const line = lineOf(site, 0, 18 * HOUR, 1000);
  expect(line.map(([, value]) => value)).toEqual(expect.arrayContaining([99, -5]));
  expect(gapHours(line)).toEqual([5, 11]);
});

test('any range keeps its own extremes, in the order of time, and nothing from outside', () => {
  const hours = fc.integer({ min: 0, max: 4 * 3600 - 1 }).map((second) => second * SECOND);
  const property = fc.property(hours, hours, fc.integer({ min: 1, max: 500 }), (a, b, width) => {
    const [from, to] = [Math.min(a, b), Math.max(a, b)];
    const all = Array.from({ length: (to - from) / SECOND + 1 }, (_, at) => flowAt(from + at * SECOND));
    const line = lineOf(troubled, from, to, width);
    const values = line.map(([, value]) => value);
    expect([Math.min(...values), Math.max(...values)]).toEqual([Math.min(...all), Math.max(...all)]);
    expect(line.every(([time], at) => time >= (line[at - 1]?.[0] ?? from) && time <= to)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a short range gives every reading, and one lost reading breaks the line', () => {
  const site = storedSite();
  site.poll(0, 20 * SECOND, SECOND, (time) => [time === 9000 ? 'timeout' : 123456789.25 + time, 1]);
  const [{ trace, thinned, unit }] = seriesOf(site, 0, MINUTE, 500);
  expect({ thinned, unit }).toEqual({ thinned: false, unit: 'l/s' });
  expect(pairsOf(trace)).toEqual(
    Array.from({ length: 20 }, (_, at) => [at * 1000, at === 9 ? null : 123456789.25 + at * 1000]),
  );
});

test('a slow device draws an unbroken line', () => {
  const site = storedSite();
  site.poll(0, 10 * DAY, 10 * MINUTE, (time) => [time % 11, 1]);
  expect(gapHours(lineOf(site, 0, 10 * DAY, 4000))).toEqual([]);
});

test('a clock that steps back overlays the readings, and one that steps on leaves a gap', () => {
  const site = storedSite();
  site.poll(0, 2 * HOUR, SECOND, () => [1, 1]);
  site.poll(HOUR, 3 * HOUR, SECOND, () => [2, 1]);
  site.poll(5 * HOUR, 6 * HOUR, SECOND, () => [3, 1]);
  const [{ trace }] = seriesOf(site, 0, 6 * HOUR, 300);
  expect(Math.min(...trace.steps)).toBeGreaterThanOrEqual(0);
  expect(gapHours(pairsOf(trace))).toEqual([4]);
  const overlaid = pairsOf(trace).filter(([time]) => time > HOUR && time < 2 * HOUR);
  expect(new Set(overlaid.map(([, value]) => value))).toEqual(new Set([1, 2]));
});

test('a misspelt point gets a suggestion, and one that is only configured an empty trace', () => {
  expect(() => seriesOf(troubled, 0, HOUR, 9, ['pump.flwo'])).toThrow('Did you mean "pump.flow"?');
  expect(lineOf(troubled, 0, HOUR, 9, ['new.level'], ['new.level'])).toEqual([]);
});

test('periods pooled from stored summaries are those of the readings', () => {
  const site = troubledSite();
  site.poll(18 * HOUR, 5 * DAY, 4 * MINUTE, (time) => [flowAt(time), 1]);
  const selection = selectPoints(site.reader.layouts());
  const query = queryOf(selection, { from: T + 1234_000, to: T + 4.3 * DAY });
  const pooled = (detail, period) =>
    [...poolByPeriod(readHistory(site.reader, query, detail), selection, period)].map(({ mean, ...rest }) => ({
      ...rest,
      mean: [...mean].map((value) => value.toFixed(9)),
    }));
  for (const period of [7 * MINUTE, 15 * MINUTE, 45 * MINUTE, HOUR, DAY])
    expect(pooled(period, period)).toEqual(pooled('readings', period));
  expect([...readHistory(site.reader, query, HOUR)].length).toBeLessThan(3000);
});

test('old readings are not labelled with a unit that their point was given later', () => {
  const site = storedSite();
  site.poll(0, 2 * HOUR, SECOND, () => [10, 1]);
  site.poll(3 * HOUR, 3 * HOUR + MINUTE, SECOND, () => [36], [{ name: 'flow', unit: 'm3/h' }]);
  const unitOf = (from, to) => seriesOf(site, from, to, 500)[0].unit;
  expect([unitOf(0, HOUR), unitOf(3 * HOUR, DAY), unitOf(0, DAY)]).toEqual(['l/s', 'm3/h', 'l/s, then m3/h']);
});
