import { HOUR, MINUTE, type Milliseconds } from '../../../foundation/duration.ts';
import type { IcingModel } from './parameters.ts';
import type { Period } from './periods.ts';
import { BIN_WIDTH, departureOf, interpolate } from './reference.ts';

const CONFIRMATION: Milliseconds = 30 * MINUTE;
/** Above this many °C, low power is no longer put down to ice. */
const THAWED = 3;
// Shares of rated power.
const STOPPED = 0.005;
const LEAST_EXPECTED = 0.015;
const FULL_LOAD = 0.97;
/** The wind never holds power this steady from one period to the next; a controller does. */
const STEADY = 0.002;
/** Recovery is believed in winds at which losing this share of the rotor's power would show. */
const TELLING_LOSS = 0.25;

/** Task 19's classes A, B and C. */
export type IceClass = 'iced production' | 'ice stop' | 'iced anemometer';

export interface Episode {
  /** Of the standing alarm. */
  current?: IceClass;
  /** Those seen in the standing episode, or in the one that ended last. */
  classes: IceClass[];
  /** In the unit of power times hours. */
  lostRunning: number;
  lostStopped: number;
  /** Of the latest periods in a row that were cold and off the median on one side. */
  departures: number[];
  losses: number[];
  calmPeriods: number;
  previousPower: number;
  /** The latest period that was judged. */
  latest?: { wind: number; power: number; expected: number; temperature: number };
}

export function noEpisode(): Episode {
  const totals = { lostRunning: 0, lostStopped: 0, calmPeriods: 0 };
  return { classes: [], departures: [], losses: [], previousPower: NaN, ...totals };
}

/** Never one alone: a period in which the turbine stops or starts is always low. */
function confirmingPeriods(length: Milliseconds): number {
  return Math.max(2, Math.round(CONFIRMATION / length));
}

/** How far off the median all of the confirming periods are; 0 until there are enough. */
export function sustainedDeparture({ departures }: Episode, length: Milliseconds): number {
  return departures.length < confirmingPeriods(length) ? 0 : Math.min(...departures.map(Math.abs));
}

function enter(episode: Episode, iceClass: IceClass): void {
  if (!episode.current) Object.assign(episode, { classes: [], lostRunning: 0, lostStopped: 0 });
  if (!episode.classes.includes(iceClass)) episode.classes.push(iceClass);
  episode.current = iceClass;
  episode.calmPeriods = 0;
}

function breakRun(episode: Episode): void {
  episode.departures.length = 0;
  episode.losses.length = 0;
}

function wouldShowLoss({ wind }: Period, { reference, rated }: IcingModel): boolean {
  return interpolate(reference.winds, reference.median, wind * Math.cbrt(1 - TELLING_LOSS)) < FULL_LOAD * rated;
}

function judgeProduction(episode: Episode, period: Period, loss: number, model: IcingModel, length: number): void {
  const needed = confirmingPeriods(length);
  const departure = departureOf(model.reference, period);
  const isCold = period.temperature < model.icingBelow;
  if (!isCold || departure * episode.departures[0] <= 0) breakRun(episode);
  if (isCold) {
    episode.departures = [...episode.departures, departure].slice(-needed);
    episode.losses = [...episode.losses, loss].slice(-needed);
  }
  if (episode.current === 'ice stop') enter(episode, 'iced production');
  if (episode.current === 'iced production') episode.lostRunning += loss;

  if (sustainedDeparture(episode, length) > model.band) {
    const wasLosing = episode.current === 'iced production';
    enter(episode, departure < 0 ? 'iced production' : 'iced anemometer');
    if (departure < 0 && !wasLosing) episode.lostRunning += episode.losses.reduce((sum, part) => sum + part);
    return;
  }
  const beyond = episode.current === 'iced anemometer' ? departure : -departure;
  if (beyond > Math.min(1, model.band) && period.temperature <= THAWED) episode.calmPeriods = 0;
  // A strong wind drives even iced blades to full load, so that shows no recovery while it freezes.
  else if (!episode.current || !isCold || wouldShowLoss(period, model)) episode.calmPeriods++;
  if (episode.calmPeriods >= needed) episode.current = undefined;
}

/** Moves the episode on by one period. A period that says nothing of ice leaves an alarm as it is. */
export function advance(episode: Episode, period: Period, model: IcingModel, length: Milliseconds): void {
  const { wind, power, temperature } = period;
  const { winds, median } = model.reference;
  const isSteady = Math.abs(power - episode.previousPower) < STEADY * model.rated;
  episode.previousPower = power;
  const expected = interpolate(winds, median, wind);
  const loss = ((expected - power) * length) / HOUR;
  const isCovered = wind >= winds[0] && wind <= winds[winds.length - 1] + BIN_WIDTH / 2;
  const isWindy = isCovered && expected >= LEAST_EXPECTED * model.rated;
  const isStopped = power <= STOPPED * model.rated;
  const looksCurtailed = !period.isCurtailmentKnown && isSteady && !isStopped && power < FULL_LOAD * expected;
  const isExcused = period.isAbnormal || period.isCurtailed || period.isHeated || looksCurtailed;
  const isProducing = isWindy && !isStopped && !isExcused;
  const followsLoss = episode.current !== undefined && episode.current !== 'iced anemometer';
  const stopsAfterLoss = followsLoss && isWindy && isStopped && !isExcused && temperature <= THAWED;
  const isIceStop = stopsAfterLoss || (period.isStoppedForIce && isStopped);

  if (period.followsGap || !isProducing) breakRun(episode);
  if (isProducing || isIceStop) episode.latest = { wind, power, expected, temperature };
  if (isIceStop) {
    enter(episode, 'ice stop');
    if (isCovered) episode.lostStopped += Math.max(0, loss);
  } else if (isProducing) judgeProduction(episode, period, loss, model, length);
}
