import { formatDuration, type Milliseconds } from '../../../foundation/duration.ts';
import { formatQuantity } from '../../../foundation/quantity.ts';
import type { InputLabel } from '../../pipeline/contract.ts';
import { type Course, diagnoseCourse } from '../course.ts';
import type { DetectorContext, Diagnosis } from '../detector.ts';
import type { InputScorer } from '../per-input.ts';
import { follow, type Habits, isResting, stillnessOf, touchesRest } from './habits.ts';
import { isJittery, type Motion, move, newMotion, RATE_ROWS, SPREAD_ROWS } from './motion.ts';

// A test scores 1 when its quantity is this many times its usual peak.
const JUMP_FACTOR = 6;
const DRIFT_FACTOR = 8;
const FLAT_FACTOR = 4;
const COARSE_FLAT_FACTOR = 16;
const WIDENED_FACTOR = 6;
const COLLAPSED_FACTOR = 10;
const ABSENCE_FACTOR = 4;
/** A signal may always move this many times its present spread: rough water is not a broken sensor. */
const ROUGH_JUMP_FACTOR = 10;
/** And this many times its previous move: a process gathers speed, as a well does when it is pumped down. */
const RUN_UP_FACTOR = 3;
/** A calm season may lower a usual peak to this share of the trained one. */
const LEAST_USUAL = 0.7;
/** Out of range is this many widths of the known range outside it. */
const RANGE_FACTOR = 10;
/** Rows that score above this share of the threshold are learnt slowly, or a growing fault would raise its own limit. */
const ODD_SHARE = 1 / 3;
const FEWEST_FLAT_ROWS = 3.5;
const FEWEST_ABSENT_ROWS = 30;
/** A signal that stays this long where it jumped to, and is otherwise well, has a new level. */
const STEP_ROWS = 12;

type Test =
  'missing' | 'out of range' | 'spike or step' | 'rate of change' | 'flat line' | 'collapsed spread' | 'widened spread';

export interface CheckerState {
  readonly habits: Habits;
  readonly motion: Motion;
  /** Where the signal was before its last jump, and for how many more rows it is held to that. */
  jumpedFrom: number;
  jumpLimit: number;
  stepRows: number;
  /** It may have been stuck before a restart, and has not moved since. */
  mayBeStuck: boolean;
  absentRows: number;
  worstTest: Test;
}

/** The QARTOD tests on one sensor. Its score is that of the test that it comes nearest to failing. */
export class Checker implements InputScorer<CheckerState> {
  readonly state: CheckerState;
  private readonly interval: Milliseconds;
  private readonly threshold: number;
  private readonly trained: Habits;
  private worst = 0;

  constructor(habits: Habits, context: Omit<DetectorContext, 'state'>, state?: CheckerState) {
    this.trained = habits;
    this.interval = context.interval;
    this.threshold = context.threshold;
    this.state = state ?? {
      habits: structuredClone(habits),
      motion: newMotion(),
      jumpedFrom: 0,
      jumpLimit: 0,
      stepRows: 0,
      mayBeStuck: context.suspicious === true,
      absentRows: 0,
      worstTest: 'spike or step',
    };
  }

  score(value: number, steps: number): number {
    const { state } = this;
    const { habits, motion } = state;
    const earlierSpread = motion.spread || 0;
    const runUp = state.stepRows > 0 ? 0 : motion.jump;
    move(motion, value, steps);
    const resting = isResting(habits, motion);
    this.worst = 0;
    this.testJump(value, Math.max(ROUGH_JUMP_FACTOR * earlierSpread, RUN_UP_FACTOR * runUp));
    this.test('rate of change', motion.drift / (DRIFT_FACTOR * this.usual('drift')));
    // A signal that never moved in training, such as a set point, has shown no range and may be flat anywhere.
    const hasMoved = this.trained.low < this.trained.high;
    const hasRested = hasMoved && touchesRest(this.trained, motion);
    if (!hasRested) this.test('widened spread', motion.spread / (WIDENED_FACTOR * this.usual('spread')));
    const stuck = hasMoved && !resting ? this.testStuck(hasRested) : 0;
    const outside = hasMoved ? this.testRange(value) : 0;

    // A dead or wild sensor teaches nothing, so those alarms stand until it is mended.
    if (!resting && Math.max(stuck, outside) <= this.threshold)
      follow(habits, motion, this.worst > ODD_SHARE * Math.max(1, this.threshold));
    if (this.worst <= Math.min(1, this.threshold)) {
      habits.low = Math.min(habits.low, value);
      habits.high = Math.max(habits.high, value);
    }
    if (resting || !hasMoved || (motion.values.length > 1 && motion.repeats === 0)) state.mayBeStuck = false;
    return state.mayBeStuck && this.worst <= this.threshold ? NaN : this.worst;
  }

  scoreAbsence(rows: number): number {
    const score = rows / Math.max(FEWEST_ABSENT_ROWS, ABSENCE_FACTOR * this.state.habits.longestAbsence);
    if (score <= 1) return NaN;
    this.state.absentRows = rows;
    this.state.worstTest = 'missing';
    return score;
  }

  describe({ name, unit }: InputLabel): string {
    const { habits, motion, worstTest, jumpedFrom, absentRows } = this.state;
    const amount = (value: number): string => formatQuantity(value, unit);
    const size = (value: number): string => formatQuantity(value, unit, 2);
    const lasting = (rows: number): string => formatDuration(rows * this.interval);
    const now = amount(motion.values.at(-1) ?? NaN);
    const findings: Record<Test, string> = {
      missing: `has had no good reading for ${lasting(absentRows)}, while the other inputs have`,
      'out of range': `is ${now}, far outside its usual ${amount(habits.low)} to ${amount(habits.high)}`,
      'spike or step': `jumped from ${amount(jumpedFrom)} to ${now}, where it seldom moves over ${size(this.usual('jump'))} at once`,
      'rate of change': `moved ${amount(motion.drift)} in ${lasting(RATE_ROWS)} to ${now}, where it seldom moves over ${size(this.usual('drift'))}`,
      'flat line': `has been stuck at ${now} for ${lasting(motion.repeats)}`,
      'collapsed spread': `has hardly moved from ${now} for ${lasting(SPREAD_ROWS)}`,
      'widened spread': `is ${now} and changes by ${size(motion.spread)} between readings, where ${size(this.usual('spread'))} is much`,
    };
    return `${name} ${findings[worstTest]} (${worstTest})`;
  }

  diagnose(course: Course): Diagnosis {
    const { worstTest, motion } = this.state;
    const failed = this.worst > this.threshold ? worstTest : undefined;
    const diagnosis = diagnoseCourse(course, failed === 'flat line');
    if (diagnosis.name === 'dropout' || diagnosis.name === 'frozen') return diagnosis;
    if (failed === 'collapsed spread') return { name: 'frozen', origin: 'sensor', rows: SPREAD_ROWS - 1 };
    if (failed === 'widened spread' && isJittery(motion)) return { name: 'unusual shape', origin: 'sensor' };
    if (diagnosis.name !== 'unusual shape') return diagnosis;
    if (failed === 'out of range') return { name: 'dropout', origin: 'sensor' };
    return failed === 'rate of change' ? { name: 'runaway', origin: 'process' } : diagnosis;
  }

  /** No sensor is expected to move less than it can show. */
  private usual(quantity: 'jump' | 'drift' | 'spread'): number {
    const { trained } = this;
    return Math.max(this.state.habits[quantity].level, LEAST_USUAL * trained[quantity].level, trained.resolution);
  }

  private test(test: Test, score: number): void {
    if (!(score > this.worst)) return;
    this.worst = score;
    this.state.worstTest = test;
  }

  /** A spike and a step start alike. A spike's alarm ends when the signal is back, a step's after `STEP_ROWS`. */
  private testJump(value: number, allowance: number): void {
    const { state } = this;
    const { motion } = state;
    const limit = Math.max(JUMP_FACTOR * this.usual('jump'), allowance);
    const displacement = state.stepRows > 0 ? Math.abs(value - state.jumpedFrom) / state.jumpLimit : 0;
    if (displacement > this.threshold) {
      state.stepRows--;
      this.test('spike or step', displacement);
      return;
    }
    const hasReturned = state.stepRows > 0;
    state.jumpedFrom = motion.values[Math.max(0, motion.values.length - 2)];
    state.jumpLimit = limit;
    state.stepRows = !hasReturned && motion.jump / limit > this.threshold ? STEP_ROWS : 0;
    this.test('spike or step', motion.jump / limit);
  }

  private testStuck(hasRested: boolean): number {
    const { habits, motion } = this.state;
    // A sensor that often repeats itself is coarse, and lies flat far longer than usual when its signal turns.
    const usualRepeats = habits.repeats.level;
    const factor = Math.min(COARSE_FLAT_FACTOR, FLAT_FACTOR + usualRepeats / 2);
    const flat = motion.repeats / (FEWEST_FLAT_ROWS + factor * usualRepeats);
    const usualStillness = hasRested ? Infinity : habits.stillness.level || Infinity;
    const collapsed = stillnessOf(habits, motion) / (COLLAPSED_FACTOR * usualStillness) || 0;
    this.test(motion.repeats >= SPREAD_ROWS / 2 ? 'flat line' : 'collapsed spread', collapsed);
    this.test('flat line', flat);
    return Math.max(flat, collapsed);
  }

  /** The range grows with every healthy reading, so only a leap can leave it. */
  private testRange(value: number): number {
    const { low, high, resolution } = this.state.habits;
    const margin = RANGE_FACTOR * Math.max(high - low, resolution);
    const score = Math.max(0, low - value, value - high) / margin;
    this.test('out of range', score);
    if (score > this.threshold) this.state.worstTest = 'out of range';
    return score;
  }
}
