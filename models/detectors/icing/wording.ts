import { formatQuantity } from '../../../foundation/quantity.ts';
import type { InputLabel } from '../../pipeline/contract.ts';
import type { Episode, IceClass } from './episode.ts';
import type { IcingModel } from './parameters.ts';
import { ABSENT, ROLES } from './roles.ts';

const LETTERS: Record<IceClass, string> = { 'iced production': 'A', 'ice stop': 'B', 'iced anemometer': 'C' };

function named(iceClass: IceClass): string {
  return `${iceClass} (class ${LETTERS[iceClass]})`;
}

/** A file's column carries its unit in its name. */
function unitOf({ name, unit }: InputLabel): string | undefined {
  return unit ?? /[[(_ ]([kM]?W)[\])]?$/.exec(name)?.[1];
}

function energy(amount: number, label: InputLabel): string {
  const unit = unitOf(label);
  return formatQuantity(Math.max(0, amount), unit?.endsWith('W') ? `${unit}h` : `${unit ?? 'units of power'} × h`, 3);
}

function lost({ classes, lostRunning, lostStopped }: Episode, label: InputLabel): string {
  if (classes.every((iceClass) => iceClass === 'iced anemometer')) return 'the energy lost is unknown without the wind';
  const stopped = lostStopped > 0 ? ` (${energy(lostStopped, label)} while stopped)` : '';
  return `${energy(Math.max(0, lostRunning) + lostStopped, label)} lost${stopped}`;
}

/** `label` is the power's. */
export function alarmSentence(episode: Episode, label: InputLabel): string {
  const { current, latest } = episode;
  if (!current || !latest) return `${label.name} has not yet been seen back on its power curve`;
  if (Number.isNaN(latest.wind)) return `${named(current)}: the controller has stopped the turbine for ice`;
  const power = (value: number): string => formatQuantity(Math.round(value * 100) / 100, unitOf(label), 3);
  const weather = `${latest.wind.toFixed(1)} m/s at ${latest.temperature.toFixed(1)} °C`;
  const reading = `${label.name} is ${power(latest.power)} where ${weather} should give ${power(latest.expected)}`;
  return `${named(current)}: ${reading}; ${lost(episode, label)}${current === 'iced anemometer' ? '' : ' so far'}`;
}

export function clearingSentence(episode: Episode, label: InputLabel): string {
  if (episode.classes.length === 0) return `${label.name} shows no more sign of ice`;
  return `${label.name} shows no more sign of ice, after ${episode.classes.map(named).join(' and ')}; ${lost(episode, label)}`;
}

export function summary(model: IcingModel, inputs: readonly string[]): string[] {
  const { roles, reference, referencePeriods, normalStatus } = model;
  const used = ROLES.toReversed().filter((role) => roles[role] !== ABSENT);
  const source = referencePeriods > 0 ? `learnt from ${referencePeriods} warm periods` : 'imported';
  const range = `${reference.winds[0].toFixed(1)} to ${reference.winds[reference.winds.length - 1].toFixed(1)} m/s`;
  return [
    `Reads ${used.map((role) => `${role} from "${inputs[roles[role]]}"`).join(', ')}.`,
    ...(normalStatus === undefined ? [] : [`Status ${normalStatus} is normal operation.`]),
    `The power curve is ${source}, and reaches ${formatQuantity(model.rated)}. Only winds from ${range} are judged.`,
    `Alarms below ${model.icingBelow} °C, after 30 minutes beyond ${formatQuantity(model.band, undefined, 3)} times the P10 to P90 band.`,
  ];
}
