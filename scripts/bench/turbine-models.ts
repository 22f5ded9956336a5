// Measures the demos' turbine models on simulated turbines that they were not trained on.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { steamHistory } from '../../drivers/simulator/steam-turbine/history.ts';
import { SteamTurbine } from '../../drivers/simulator/steam-turbine/plant.ts';
import { windHistory } from '../../drivers/simulator/wind-turbine/history.ts';
import { WindTurbine } from '../../drivers/simulator/wind-turbine/plant.ts';
import { DAY, HOUR, MINUTE } from '../../foundation/duration.ts';
import { decodeModel } from '../../models/model-file.ts';
import { createPipeline } from '../../models/pipeline/pipeline.ts';
import { quantile, sortedFinite } from '../../models/statistics.ts';
import { ROOT } from '../build/files.ts';
import { episodesOf } from './accuracy/episodes.ts';

const START = Date.UTC(2026, 0, 1);
const MONTH = 30 * DAY;
/** In kg on each blade: a lighter icing is not counted. */
const COUNTED_ICE = 50;
/** An alarm is false if these rows before it, two hours, had no ice. */
const ICE_REACH = 12;
const STEAM_HEALTHY = 90 * DAY;
/** In µm, as in the demo. */
const VIBRATION_LIMIT = 125;

const seeds = (count: number): number[] => Array.from({ length: count }, (_, index) => 201 + index);
const median = (values: number[]): number => quantile(sortedFinite(values), 0.5);

/** Whether the model is in alarm at each row. */
function replay(name: string, times: Float64Array, inputs: Float64Array[], gate?: Float64Array): boolean[] {
  const pipeline = createPipeline(decodeModel(readFileSync(join(ROOT, 'models/pretrained', name)), name));
  return Array.from(times, (time, row) => {
    const values = inputs.map((input) => input[row]);
    pipeline.push(time, values, gate?.[row] ?? NaN);
    return pipeline.inAlarm;
  });
}

function raisesOf(alarms: readonly boolean[]): number[] {
  return alarms.flatMap((alarm, row) => (alarm && !alarms[row - 1] ? [row] : []));
}

function measureWind(name: string): string {
  const iceAtAlarm: number[] = [];
  let icings = 0;
  let falseAlarms = 0;
  for (const seed of seeds(10)) {
    const history = windHistory(new WindTurbine(seed, START), START, 12 * MONTH);
    const { times, wind, power, iceMass } = history;
    const alarms =
      name === 'wind-icing.model'
        ? replay(name, times, [wind, power, history.temperature, history.faulted, history.curtailed])
        : replay(name, times, [wind, power, history.rotorSpeed, history.frequency, history.vibration], history.running);
    const iced = Array.from(iceMass, (mass) => mass > 0);
    for (const { first, last } of episodesOf(iced)) {
      if (iceMass.subarray(first, last + 1).every((mass) => mass < COUNTED_ICE)) continue;
      icings++;
      const delay = alarms.slice(first, last + 1).indexOf(true);
      if (delay >= 0) iceAtAlarm.push(iceMass[first + delay]);
    }
    const isFalse = (row: number): boolean => !iced.slice(Math.max(0, row - ICE_REACH), row + 1).includes(true);
    falseAlarms += raisesOf(alarms).filter(isFalse).length;
  }
  return `${iceAtAlarm.length} of ${icings} | ${median(iceAtAlarm).toFixed(0)} kg | ${falseAlarms} in 120 months`;
}

function measureSteam(name: string, fault: 'efficiency-loss' | 'run-up'): string {
  const delays: number[] = [];
  const warnings: number[] = [];
  const limitWarnings: number[] = [];
  let falseAlarms = 0;
  for (const seed of seeds(40)) {
    const turbine = new SteamTurbine(seed, START);
    const onset = START + STEAM_HEALTHY;
    const history = steamHistory(turbine, START, STEAM_HEALTHY + DAY, (time) => {
      if (time >= onset) turbine.faults.add(fault);
    });
    const { times, load, vibration } = history;
    const alarms =
      fault === 'run-up'
        ? replay(name, times, [load, vibration, history.bearingTemperature, history.oilTemperature])
        : replay(name, times, [load, history.inletPressure, history.efficiency]);
    const raises = raisesOf(alarms).map((row) => times[row]);
    falseAlarms += raises.filter((time) => time < onset).length;
    const caught = raises.find((time) => time >= onset);
    if (caught === undefined) continue;
    // The history ends a row before the trip.
    const trip = times[times.length - 1] + (times[1] - times[0]);
    delays.push((caught - onset) / MINUTE);
    warnings.push((trip - caught) / HOUR);
    limitWarnings.push((trip - times[vibration.findIndex((value) => value > VIBRATION_LIMIT)]) / HOUR);
  }
  const timing =
    fault === 'run-up'
      ? `${median(warnings).toFixed(1)} h before the trip, against ${median(limitWarnings).toFixed(1)} h for the limit`
      : `${median(delays)} min after wear begins`;
  return `${delays.length} of 40 | ${timing} | ${falseAlarms} in 120 months`;
}

console.log('| Model | Icings caught | Median ice at the alarm | False alarms |\n|---|---|---|---|');
for (const name of ['wind-icing.model', 'wind-blades.model']) console.log(`| \`${name}\` | ${measureWind(name)} |`);
console.log('\n| Model | Faults caught | Median | False alarms |\n|---|---|---|---|');
console.log(`| \`steam-efficiency.model\` | ${measureSteam('steam-efficiency.model', 'efficiency-loss')} |`);
console.log(`| \`steam-run-up.model\` | ${measureSteam('steam-run-up.model', 'run-up')} |`);
