import { runToTrip, steamHistory } from '../../drivers/simulator/steam-turbine/history.ts';
import { SteamTurbine } from '../../drivers/simulator/steam-turbine/plant.ts';
import { windHistory } from '../../drivers/simulator/wind-turbine/history.ts';
import { WindTurbine } from '../../drivers/simulator/wind-turbine/plant.ts';
import { DAY } from '../../foundation/duration.ts';
import type { Model } from '../../models/model.ts';
import { type TrainingOptions, type TrainingRun, train } from '../../models/pipeline/train.ts';
import type { Table } from '../../models/table.ts';

const START = Date.UTC(2026, 0, 1);
/** In kg on each blade: from here on a row is labelled as iced. */
const ICED_FROM = 40;

function tableOf(times: Float64Array, columns: Readonly<Record<string, Float64Array>>): Table {
  return { columns: Object.keys(columns), times, values: Object.values(columns) };
}

function modelOf(runs: readonly TrainingRun[], options: TrainingOptions): Model {
  const { model, notes } = train(runs, options);
  for (const note of notes) console.error(note);
  return model;
}

/** A healthy year. The pressure bears out the load, so that a lost efficiency is not taken for a wrong load. */
export function steamEfficiency(): Model {
  const { times, load, inletPressure, efficiency } = steamHistory(new SteamTurbine(1, START), START, 365 * DAY);
  const table = tableOf(times, {
    'turbine.load': load,
    'turbine.inletPressure': inletPressure,
    'turbine.efficiency': efficiency,
  });
  return modelOf([{ table }], { kind: 'symbolic-hmm', settings: { falseAlarmsPerMonth: 0.2 } });
}

/** Twenty-four runs of five healthy days, each ending in a trip. */
export function steamRunUp(): Model {
  const runs = Array.from({ length: 24 }, (_, index) => {
    const history = runToTrip(1 + index, START + 7 * index * DAY, 5 * DAY);
    const table = tableOf(history.times, {
      'turbine.load': history.load,
      'bearing.vibration': history.vibration,
      'bearing.temperature': history.bearingTemperature,
      'bearing.oilTemperature': history.oilTemperature,
    });
    return { table, abnormal: Uint8Array.from(history.precritical) };
  });
  return modelOf(runs, { kind: 'precritical-cuts', settings: {} });
}

/** Turbines 1 to 6, a quarter each from April on, so that the curve's band takes in how they differ. */
export function windIcing(): Model {
  const runs = Array.from({ length: 6 }, (_, index) => {
    const start = START + (90 + 90 * index) * DAY;
    const history = windHistory(new WindTurbine(1 + index, start), start, 90 * DAY);
    const table = tableOf(history.times, {
      'turbine.wind': history.wind,
      'turbine.power': history.power,
      'turbine.temperature': history.temperature,
      'turbine.status': history.faulted,
      'turbine.curtailed': history.curtailed,
    });
    return { table };
  });
  return modelOf(runs, { kind: 'icing', settings: { falseAlarmsPerMonth: 0.2 } });
}

/** Turbines 1 to 24, 30 days each, spread over the seasons, with their true ice as labels. */
export function windBlades(): Model {
  const runs = Array.from({ length: 24 }, (_, index) => {
    const start = START + 150 * index * DAY;
    const history = windHistory(new WindTurbine(1 + index, start, { icingsPerMonth: 8 }), start, 30 * DAY);
    const table = tableOf(history.times, {
      'turbine.wind': history.wind,
      'turbine.power': history.power,
      'turbine.rotorSpeed': history.rotorSpeed,
      'blade.frequency': history.frequency,
      'blade.vibration': history.vibration,
    });
    return {
      table,
      gate: history.running,
      abnormal: Uint8Array.from(history.iceMass, (mass) => Number(mass >= ICED_FROM)),
    };
  });
  const settings = { window: 8, levels: 2, hidden: 8, filters: 8, rounds: 40, falseAlarmsPerMonth: 0.2 };
  return modelOf(runs, { kind: 'wavelet-autoencoder', settings, gate: 'turbine.running' });
}
