import { expect, test } from 'vitest';
import { readAsset } from '../../../agent/assets.ts';
import { runToTrip, steamHistory } from '../../../drivers/simulator/steam-turbine/history.ts';
import { SteamTurbine, TRIP_VIBRATION } from '../../../drivers/simulator/steam-turbine/plant.ts';
import { DAY, HOUR } from '../../../foundation/duration.ts';
import { decodeModel } from '../../../models/model-file.ts';
import { createPipeline } from '../../../models/pipeline/pipeline.ts';

const HEALTHY = 20 * DAY;

function firstAlarm(name, times, columns) {
  const pipeline = createPipeline(decodeModel(readAsset(`models/pretrained/${name}`), name));
  const time = times.find((at, row) => {
    const values = columns.map((column) => column[row]);
    pipeline.push(at, values, NaN);
    return pipeline.inAlarm;
  });
  return { time, pipeline };
}

test('a run-up is labelled pre-critical for its last hours, and ends at the trip level', () => {
  const { times, precritical, vibration } = runToTrip(7, 0, DAY);
  const first = precritical.indexOf(1);
  expect(times[first]).toBeGreaterThan(DAY + HOUR);
  expect(precritical.subarray(first).every(Boolean)).toBe(true);
  expect(vibration.findIndex((value) => value >= TRIP_VIBRATION)).toBe(times.length - 1);
});

test.each([101, 102, 103])('on turbine %i the cuts are quiet in health, and warn two hours before the trip', (seed) => {
  const { times, load, vibration, bearingTemperature, oilTemperature } = runToTrip(seed, 0, HEALTHY);
  const { time } = firstAlarm('steam-run-up.model', times, [load, vibration, bearingTemperature, oilTemperature]);
  expect(time).toBeGreaterThan(HEALTHY);
  expect(time).toBeLessThan(times.at(-1) - 2 * HOUR);
});

test.each([101, 102, 103])('on turbine %i worn seals are caught within two hours, and efficiency is blamed', (seed) => {
  const turbine = new SteamTurbine(seed, 0);
  const { times, load, inletPressure, efficiency } = steamHistory(turbine, 0, HEALTHY + 2 * HOUR, (at) => {
    if (at === HEALTHY) turbine.faults.add('efficiency-loss');
  });
  const { time, pipeline } = firstAlarm('steam-efficiency.model', times, [load, inletPressure, efficiency]);
  expect(time).toBeGreaterThan(HEALTHY);
  expect(pipeline.explain(['load', 'pressure', 'efficiency'].map((name) => ({ name }))).blame).toEqual([2]);
});
