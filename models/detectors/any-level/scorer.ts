import type { InputLabel } from '../../pipeline/contract.ts';
import { type Course, diagnoseCourse } from '../course.ts';
import type { DetectorContext, Diagnosis } from '../detector.ts';
import type { InputScorer } from '../per-input.ts';
import { describeTurn, diagnoseTurn, scoreCycle, type Turn, worseTurn } from '../pump-cycle/verdict.ts';
import { type CycleState, newCycleState, watchCycle } from '../pump-cycle/watch.ts';
import { Checker, type CheckerState } from '../sensor-check/checker.ts';
import type { Prior } from './prior.ts';
import { newSurvey, type Station, type Survey, stridesIn, survey } from './survey.ts';

export interface LevelState {
  survey: Survey;
  station?: Station;
  checker?: CheckerState;
  readonly cycle: CycleState;
  worst: 'sensor' | Turn;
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
    const cycle = scoreCycle(state.cycle, prior);
    if (cycle > sensor) state.worst = worseTurn(state.cycle, prior);
    return Math.max(sensor, cycle);
  }

  scoreAbsence(): number {
    return NaN;
  }

  describe(label: InputLabel): string {
    const { station, cycle, worst } = this.state;
    if (!station || !this.checker) return `${label.name} is not judged until its first cycles have been seen`;
    if (worst === 'sensor' || !station.cycle) return this.checker.describe(label);
    return describeTurn(worst, cycle, station.cycle, label);
  }

  diagnose(course: Course): Diagnosis {
    const { worst } = this.state;
    if (worst === 'sensor') return this.checker?.diagnose(course) ?? diagnoseCourse(course);
    return diagnoseTurn(worst);
  }

  private adopt(station: Station): void {
    const { state, context } = this;
    const interval = context.interval * station.stride;
    this.checker = new Checker(station.habits, { interval, threshold: context.threshold }, state.checker);
    Object.assign(state, { station, checker: this.checker.state, survey: newSurvey() });
  }
}
