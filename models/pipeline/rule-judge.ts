import { formatDuration, type Milliseconds } from '../../foundation/duration.ts';
import type { Rule } from '../detectors/detector.ts';
import type { Model } from '../model.ts';
import type { Explanation, InputLabel } from './contract.ts';
import type { Judge } from './judge.ts';

/** A link may lose this many polls in a row without restarting a delay. */
const MOST_LOST_POLLS = 10;
/** A breach this few readings after a clear is chatter. */
const CHATTER_READINGS = 3;
/** Good readings in a row that clear a marginal or chattering input. */
const STEADY_READINGS = 20;

interface Watch {
  value: number;
  seenAt: number;
  followedGap: boolean;
  /** NaN while the rule is kept. */
  breachedAt: number;
  alarmed: boolean;
  chatters: boolean;
  goodReadings: number;
  readingsSinceClear: number;
}

export interface RuleJudgeState {
  readonly watches: Watch[];
  /** The input that last raised or cleared its alarm. */
  changed: number;
}

function newWatch(): Watch {
  return {
    value: NaN,
    seenAt: NaN,
    followedGap: false,
    breachedAt: NaN,
    alarmed: false,
    chatters: false,
    goodReadings: 0,
    readingsSinceClear: Infinity,
  };
}

/** Holds every reading, unaveraged, against a rule. Each input has its own delay, and only its own readings clear it. */
export class RuleJudge implements Judge {
  readonly state: RuleJudgeState;
  readonly shares: Float64Array;
  private readonly rule: Rule;
  private readonly longestPause: Milliseconds;

  constructor(model: Model, rule: Rule, state?: RuleJudgeState) {
    this.rule = rule;
    this.shares = new Float64Array(model.inputs.length).fill(NaN);
    this.longestPause = Math.max(rule.delay, (MOST_LOST_POLLS + 1.5) * model.interval);
    this.state = state ?? { watches: model.inputs.map(newWatch), changed: 0 };
    // The pause of a restart is no sign that the data is slow.
    for (const watch of this.state.watches) watch.followedGap = false;
  }

  get inAlarm(): boolean {
    return this.state.watches.some((watch) => watch.alarmed);
  }

  take(time: number, values: ArrayLike<number>): number {
    const { watches } = this.state;
    let worst = -Infinity;
    for (let input = 0; input < watches.length; input++) {
      const value = values[input];
      this.shares[input] = Number.isFinite(value) ? this.rule.score(value) : NaN;
      if (!Number.isFinite(value)) continue;
      const watch = watches[input];
      const wasAlarmed = watch.alarmed;
      this.advance(watch, time);
      this.judge(watch, time, value);
      if (watch.alarmed !== wasAlarmed) this.state.changed = input;
      worst = Math.max(worst, this.shares[input]);
    }
    return worst;
  }

  interrupt(): void {
    for (const watch of this.state.watches) watch.breachedAt = NaN;
  }

  force(inAlarm: boolean): void {
    for (const watch of this.state.watches) watch.alarmed = inAlarm;
  }

  explain(inputs: readonly InputLabel[]): Explanation {
    const { watches, changed } = this.state;
    const alarmed = [...watches.keys()].filter((input) => watches[input].alarmed);
    alarmed.sort((a, b) => this.rule.score(watches[b].value) - this.rule.score(watches[a].value));
    const blame = alarmed.length > 0 ? alarmed : [changed];
    const lasting = alarmed.length > 0 && this.rule.delay > 0 ? ` for ${formatDuration(this.rule.delay)}` : '';
    const sentences = blame.map((input) => {
      const { name } = inputs[input];
      const { value } = watches[input];
      return Number.isNaN(value)
        ? `${name} has no reading yet`
        : `${name} is ${this.rule.describe(value, inputs[input])}${lasting}`;
    });
    return { message: sentences.join('; '), blame };
  }

  /** One long pause restarts the delay. A second in a row does not: such data is just slow, and must still alarm. */
  private advance(watch: Watch, time: number): void {
    const pause = time - watch.seenAt;
    const isGap = pause > this.longestPause;
    if (pause < 0 || (isGap && !watch.followedGap)) watch.breachedAt = NaN;
    watch.followedGap = isGap;
    watch.seenAt = time;
  }

  private judge(watch: Watch, time: number, value: number): void {
    const verdict = this.rule.judge(value);
    watch.value = value;
    watch.readingsSinceClear++;
    watch.goodReadings = verdict === 'breach' || verdict === 'held' ? 0 : watch.goodReadings + 1;
    if (verdict === 'breach') {
      if (Number.isNaN(watch.breachedAt)) watch.breachedAt = time;
      if (watch.alarmed || time - watch.breachedAt < this.rule.delay) return;
      watch.alarmed = true;
      watch.chatters = watch.readingsSinceClear <= CHATTER_READINGS;
      return;
    }
    watch.breachedAt = NaN;
    const needed = verdict === 'normal' && !watch.chatters ? 1 : STEADY_READINGS;
    if (watch.alarmed && watch.goodReadings >= needed) {
      watch.alarmed = false;
      watch.readingsSinceClear = 0;
    }
  }
}
