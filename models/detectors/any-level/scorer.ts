import { formatQuantity } from '../../../foundation/quantity.ts';
import type { InputLabel } from '../../pipeline/contract.ts';
import { type Course, diagnoseCourse } from '../course.ts';
import type { DetectorContext, Diagnosis } from '../detector.ts';
import type { InputScorer } from '../per-input.ts';
import { Checker, type CheckerState } from '../sensor-check/checker.ts';
import { type CycleState, newCycleState, stopOffset, watchCycle, weakestTurn } from './cycle-watch.ts';
import type { Prior } from './prior.ts';
import { newSurvey, type Station, type Survey, stridesIn, survey } from './survey.ts';

/** A start that turns the level by less than this share of the limit scores no higher. */
const NO_TURN = 0.1;
/** Few healthy stops are further from the usual level than this share of the limit. */
const MOVED_SHARE = 1 / 3;

export interface LevelState {
  survey: Survey;
  station?: Station;
  checker?: CheckerState;
  readonly cycle: CycleState;
  worst: 'sensor' | 'start' | 'stop';
}

/** Silent while it surveys the station; then it checks the meter, and the turns of the pumping cycle. */
export class LevelScorer implements InputScorer<LevelState> {
  readonly state: LevelState;
  private readonly prior: Prior;
  private readonly context: Omit<DetectorContext, 'state'>;
  private checker?: Checker;

  constructor(prior: Prior, context: Omit<DetectorContext, 'state'>, state?: LevelState) {
    this.prior = prior;
    this.context = context;
    this.state = state ?? { survey: newSurvey(), cycle: newCycleState(), worst: 'sensor' };
    if (this.state.station) this.adopt(this.state.station);
  }

  score(value: number, steps: number): number {
    const { state, prior, checker, context } = this;
    const { station } = state;
    if (!station || !checker) {
      const found = survey(state.survey, value, steps, prior, context.interval);
      if (found) this.adopt(found);
      return NaN;
    }
    const sensor = checker.score(value, stridesIn(steps, station.stride));
    state.worst = 'sensor';
    if (!station.cycle) return sensor;
    // A reading that the meter got wrong is a gap in the cycle.
    const isWrong = sensor > context.threshold;
    watchCycle(state.cycle, station.cycle, isWrong ? NaN : value, steps);
    if (isWrong) return sensor;
    const start = 1 / Math.max(NO_TURN, weakestTurn(state.cycle) / prior.leastTurn);
    const stop = stopOffset(state.cycle) / prior.mostOffset;
    // Where the stops have moved the starts have too, and say nothing of the pumps.
    const hasMoved = Math.abs(state.cycle.stops[1]) > MOVED_SHARE * prior.mostOffset;
    if (Math.max(start, stop) > sensor) state.worst = stop > start || hasMoved ? 'stop' : 'start';
    return Math.max(sensor, start, stop);
  }

  scoreAbsence(): number {
    return NaN;
  }

  describe(label: InputLabel): string {
    const { station, cycle, worst } = this.state;
    if (!station || !this.checker) return `${label.name} is not judged until its first cycles have been seen`;
    if (worst === 'sensor' || !station.cycle) return this.checker.describe(label);
    const { stop, band } = station.cycle;
    const amount = (bands: number): string => formatQuantity(stop + bands * band, label.unit);
    if (worst === 'stop') {
      return `${label.name} turns up at ${amount(cycle.stops[1])}, where the pumps used to stop at ${amount(0)}; check the sensor, and the set points`;
    }
    return `${label.name} did not turn down as usual at ${amount(1)}, where a pump starts; check the pumps, and then the sensor`;
  }

  diagnose(course: Course): Diagnosis {
    const { worst } = this.state;
    if (worst === 'sensor') return this.checker?.diagnose(course) ?? diagnoseCourse(course);
    return worst === 'stop' ? { name: 'runaway', origin: 'sensor' } : { name: 'unusual shape', origin: 'process' };
  }

  private adopt(station: Station): void {
    const { state, context } = this;
    const interval = context.interval * station.stride;
    this.checker = new Checker(station.habits, { interval, threshold: context.threshold }, state.checker);
    Object.assign(state, { station, checker: this.checker.state, survey: newSurvey() });
  }
}
