import type { Milliseconds } from '../../../foundation/duration.ts';
import type { InputLabel } from '../../pipeline/contract.ts';
import type { Detector, DetectorContext, Row } from '../detector.ts';
import { advance, type Episode, noEpisode, sustainedDeparture } from './episode.ts';
import type { IcingModel } from './parameters.ts';
import { emptyPeriod, type Period, periodLength, takeRow } from './periods.ts';
import { alarmSentence, clearingSentence } from './wording.ts';

/** Keeps the score of a standing episode above the threshold. */
const STANDING = 1.01;

export interface IcingState {
  readonly open: Period;
  readonly episode: Episode;
}

/** The score is how far power has been off its curve for 30 minutes of frost, where 1 is P10 or P90. */
export class IcingScorer implements Detector<IcingState> {
  readonly state: IcingState;
  readonly shares: Float64Array;
  private readonly model: IcingModel;
  private readonly interval: Milliseconds;

  constructor(model: IcingModel, { interval, threshold, state, suspicious }: DetectorContext<IcingState>) {
    this.model = Number.isFinite(threshold) ? { ...model, band: threshold } : model;
    this.interval = interval;
    this.shares = new Float64Array(model.inputCount);
    const episode: Episode = suspicious ? { ...noEpisode(), current: 'iced production' } : noEpisode();
    this.state = state ?? { open: emptyPeriod(), episode };
  }

  score(row: Row): number {
    const { model, interval } = this;
    const { open, episode } = this.state;
    const length = periodLength(interval);
    const period = takeRow(open, row, model, interval);
    if (period) advance(episode, period, model, length);
    const departure = sustainedDeparture(episode, length);
    const score = episode.current ? Math.max(departure, STANDING * model.band) : departure;
    // Every class is a statement about power, and the sentences need its unit.
    this.shares[model.roles.power] = score;
    return score;
  }

  describe(input: number, label: InputLabel): string {
    return input === this.model.roles.power
      ? alarmSentence(this.state.episode, label)
      : `${label.name} is not at fault`;
  }

  describeClearing(input: number, label: InputLabel): string | undefined {
    return input === this.model.roles.power ? clearingSentence(this.state.episode, label) : undefined;
  }
}
