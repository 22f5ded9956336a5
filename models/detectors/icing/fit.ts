import { type Milliseconds, MONTH } from '../../../foundation/duration.ts';
import { InputError } from '../../../foundation/errors.ts';
import { formatQuantity } from '../../../foundation/quantity.ts';
import { columnOf, median, quantile, sortedFinite } from '../../statistics.ts';
import type { FitContext, Row } from '../detector.ts';
import { advance, noEpisode } from './episode.ts';
import type { IcingModel } from './parameters.ts';
import { emptyPeriod, type Period, periodLength, takeRow, type Wiring } from './periods.ts';
import { BIN_WIDTH, importReference, LEAST_BIN_PERIODS, learnReference, type Reference } from './reference.ts';
import { ABSENT, findRoles, isLimit, type Roles } from './roles.ts';
import type { Settings } from './settings.ts';

const LEAST_BINS = 6;
/** Of the highest power. */
const LEAST_PRODUCTION = 0.01;
/** One season does not show how far the curve drifts with the anemometer and the air, so this much is always allowed. */
const NARROWEST_BAND = 1.3;
const BAND_STEP = 1.05;
const WIDEST_BAND = 4;
/** Cold air scatters in ways that warm air has not shown, so the fit aims below the rate that was asked for. */
const RATE_RESERVE = 0.5;

function checkUnits(rows: readonly Row[], roles: Roles, inputs: readonly string[]): void {
  if (quantile(sortedFinite(columnOf(rows, roles.wind)), 0.02) < -0.2 || /km\/?h|mph|knots/i.test(inputs[roles.wind])) {
    throw new InputError(`"${inputs[roles.wind]}" is not a wind speed in m/s. icing needs m/s, not scaled values.`);
  }
  const usual = median(columnOf(rows, roles.temperature));
  if (Math.abs(usual) > 45 || /[[(°_ ](deg ?)?[FK][\])]?$/i.test(inputs[roles.temperature])) {
    throw new InputError(`"${inputs[roles.temperature]}" is not an air temperature in °C, which icing needs.`);
  }
}

function commonest(values: Float64Array): number | undefined {
  const groups = [...Map.groupBy(sortedFinite(values), (value) => value)];
  return groups.sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
}

function wiringOf(rows: readonly Row[], roles: Roles, settings: Settings, inputs: readonly string[]): Wiring {
  const powers = columnOf(rows, roles.power);
  const statuses = roles.status === ABSENT ? new Float64Array() : columnOf(rows, roles.status);
  const normalStatus = settings.normalStatus ?? commonest(statuses.filter((_, row) => powers[row] > 0));
  const hasLimit = roles.curtailment !== ABSENT && isLimit(inputs[roles.curtailment]);
  return {
    roles,
    elevation: settings.elevation,
    ...(normalStatus !== undefined && { normalStatus }),
    ...(settings.iceStatus !== undefined && { iceStatus: settings.iceStatus }),
    ...(hasLimit && { fullLimit: quantile(sortedFinite(columnOf(rows, roles.curtailment)), 0.99) }),
  };
}

function learnFromWarm(warm: readonly Period[], highest: number, { referenceAbove }: Settings): [Reference, number] {
  const normal = warm.filter(
    ({ power, isAbnormal, isCurtailed, isHeated }) =>
      power > LEAST_PRODUCTION * highest && !isAbnormal && !isCurtailed && !isHeated,
  );
  const reference = learnReference(normal);
  if (reference.winds.length >= LEAST_BINS) return [reference, normal.length];
  throw new InputError(
    `There is no reference power curve: the history has ${normal.length} ten-minute periods of normal production above ${referenceAbove} °C, and icing needs ${LEAST_BIN_PERIODS} in each of ${LEAST_BINS} wind bins of ${BIN_WIDTH} m/s. Give a history with some weeks of warm weather, or the turbine's power curve in the setting "curve" (--set curve=FILE).`,
  );
}

/** Warm weather has no ice, so whatever the rule raises when it is taken for frost is a false alarm. */
function falseAlarmsIn(warm: readonly Period[], model: IcingModel, length: Milliseconds): number {
  const episode = noEpisode();
  let raised = 0;
  for (const period of warm) {
    const stood = episode.current;
    advance(episode, period, model, length);
    if (episode.current && !stood) raised++;
  }
  return raised;
}

function fitBand(warm: readonly Period[], model: IcingModel, settings: Settings, context: FitContext): number {
  const length = periodLength(context.interval);
  const months = (warm.length * length) / MONTH;
  const allowed = RATE_RESERVE * (settings.falseAlarmsPerMonth ?? 1) * months;
  const asFrost = warm.map((period) => ({ ...period, temperature: model.icingBelow - 1 }));
  for (let band = NARROWEST_BAND; band < WIDEST_BAND; band *= BAND_STEP) {
    if (falseAlarmsIn(asFrost, { ...model, band }, length) <= allowed) return band;
  }
  context.note?.(
    'Power often leaves its curve in warm weather too, so expect more false alarms than were asked for. Add the status and curtailment inputs.',
  );
  return WIDEST_BAND;
}

/** A curve in MW against readings in kW would alarm all winter. */
function checkScale(rated: number, highest: number, name: string): void {
  if (!(highest > 0) || (highest < 2 * rated && highest > rated / 100)) return;
  throw new InputError(
    `The curve reaches ${formatQuantity(rated)}, but "${name}" reaches ${formatQuantity(highest)}. Give the curve in the unit of the readings.`,
  );
}

export function fitIcing(rows: readonly Row[], settings: Settings, context: FitContext): IcingModel {
  const { inputs, interval } = context;
  const roles = findRoles(inputs, settings);
  checkUnits(rows, roles, inputs);
  const wiring = wiringOf(rows, roles, settings, inputs);
  const open = emptyPeriod();
  const periods = rows.flatMap((row) => takeRow(open, row, wiring, interval) ?? []);
  const warm = periods.filter(({ temperature }) => temperature > settings.referenceAbove);
  const highest = quantile(sortedFinite(periods.map(({ power }) => power)), 0.99);

  const { curve, icingBelow } = settings;
  const [reference, referencePeriods] = curve ? [importReference(curve), 0] : learnFromWarm(warm, highest, settings);
  const rated = Math.max(...reference.median);
  if (curve) checkScale(rated, highest, inputs[roles.power]);
  if (roles.curtailment === ABSENT) {
    context.note?.(
      'With no curtailment input, only a steady power limit can be told from ice. Add one if there is any.',
    );
  }
  const model = { ...wiring, inputCount: inputs.length, reference, rated, referencePeriods, band: 1, icingBelow };
  return { ...model, band: settings.band ?? fitBand(warm, model, settings, context) };
}
