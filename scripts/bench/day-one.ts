// Measures `picket:level` on simulated stations that it was not trained on. Takes the first seed as its argument.
import { shippedModel } from '../../agent/shipped-models.ts';
import { randomStation, type StationDesign } from '../../drivers/simulator/pump-station/design.ts';
import type { StationFault } from '../../drivers/simulator/pump-station/faults.ts';
import { addWeather } from '../../drivers/simulator/pump-station/history.ts';
import { PumpStation } from '../../drivers/simulator/pump-station/plant.ts';
import { DAY, HOUR, MINUTE, type Milliseconds } from '../../foundation/duration.ts';
import { decodeModel } from '../../models/model-file.ts';
import { createPipeline } from '../../models/pipeline/pipeline.ts';
import { quantile, sortedFinite } from '../../models/statistics.ts';

const SEEDS = Array.from({ length: 20 }, (_, index) => Number(process.argv[2] ?? 5000) + index);
const FAULTS: StationFault[] = [
  'radar-dropout',
  'radar-frozen',
  'radar-spike',
  'radar-step',
  'radar-runaway',
  'pump1-blocked',
  'pump1-airlocked',
];
const HEALTHY = 15 * DAY;
const FAULT_AT = 26 * HOUR;
const FAULT_SPAN = 6 * HOUR;
const model = decodeModel(shippedModel('picket:level') as Buffer, 'picket:level');
const median = (values: number[]): string => quantile(sortedFinite(values), 0.5).toFixed(0);

/** Times are from the start, or from the fault's if there is one. */
function watch(seed: number, every: Milliseconds, drive: StationDesign['drive'], fault?: StationFault) {
  const start = seed * HOUR;
  const station = new PumpStation(seed, start, randomStation(seed, { drive }));
  if (!fault) addWeather(station, seed, start + DAY, start + HEALTHY);
  const pipeline = createPipeline(model);
  const origin = fault ? start + FAULT_AT : start;
  const alarms: number[] = [];
  let readyAfter = NaN;
  for (let time = start; time < origin + (fault ? FAULT_SPAN : HEALTHY); time += every) {
    station.advanceTo(time - MINUTE / 2);
    if (fault && time >= origin) station.faults.add(fault);
    station.advanceTo(time);
    const wasInAlarm = pipeline.inAlarm;
    pipeline.push(time, [station.radarLevel], NaN);
    if (Number.isNaN(readyAfter) && !Number.isNaN(pipeline.score)) readyAfter = time - origin;
    if (pipeline.inAlarm && !wasInAlarm && time >= origin) alarms.push(time - origin);
  }
  return { readyAfter, alarms };
}

for (const [drive, minutes] of [
  ['fixed', 1],
  ['fixed', 5],
  ['variable', 1],
] as const) {
  const healthy = SEEDS.map((seed) => watch(seed, minutes * MINUTE, drive));
  const alarms = healthy.flatMap((run) => run.alarms).length;
  const months = (SEEDS.length * HEALTHY) / (30 * DAY);
  const ready = median(healthy.map(({ readyAfter }) => readyAfter / HOUR));
  console.log(
    `${drive} speed, every ${minutes} min: ready after ${ready} h; ${alarms} false alarms in ${months} months`,
  );
  for (const fault of FAULTS) {
    const delays = SEEDS.flatMap((seed) => watch(seed, minutes * MINUTE, drive, fault).alarms.slice(0, 1));
    console.log(
      `  ${fault}: ${delays.length} of ${SEEDS.length}, after ${median(delays.map((delay) => delay / MINUTE))} min`,
    );
  }
}
