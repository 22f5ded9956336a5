import type { Milliseconds } from '../../foundation/duration.ts';
import type { ModelVote } from '../model.ts';

/** A vote in the rows of a model. */
export interface Ballot {
  /** Rows from one verdict to the next. */
  readonly stepRows: number;
  /** How many verdicts each block of `stepRows` collects, and how many of them must be abnormal. */
  readonly verdicts: number;
  readonly needed: number;
}

export function ballotOf({ window, step, tau }: ModelVote, interval: Milliseconds): Ballot {
  const stepRows = Math.max(1, Math.round(step / interval));
  const verdicts = Math.max(1, Math.round(window / (stepRows * interval)));
  // 0.28 x 25 is a little over 7 in floating point.
  return { stepRows, verdicts, needed: Math.max(1, Math.ceil(tau * verdicts - 1e-9)) };
}

export interface VoteState {
  /** The scores of the latest verdicts, oldest first, and the same in rising order. */
  readonly latest: number[];
  readonly sorted: number[];
  rowsSinceVerdict: number;
}

/**
 * Sliding-window voting. A block is abnormal once enough of the windows that cover it are, and the oldest open block has
 * collected the most. So the outcome is certain exactly when the `needed`-th highest of the latest verdicts is above the
 * threshold. That is the vote's score, which is calibrated like any other.
 */
export class Vote {
  readonly state: VoteState;
  private readonly ballot: Ballot;

  constructor(vote: ModelVote, interval: Milliseconds, state?: VoteState) {
    this.ballot = ballotOf(vote, interval);
    this.state = state ?? { latest: [], sorted: [], rowsSinceVerdict: 0 };
  }

  /** Whether it has a whole window of verdicts. */
  get isFull(): boolean {
    return this.state.latest.length === this.ballot.verdicts;
  }

  /** Takes a row's score, and gives the vote's. A row that was not judged neither adds a verdict nor ages one. */
  take(score: number): number {
    if (Number.isNaN(score)) return NaN;
    const { state, ballot } = this;
    const { latest, sorted } = state;
    if (++state.rowsSinceVerdict === ballot.stepRows) {
      state.rowsSinceVerdict = 0;
      if (this.isFull) sorted.splice(sorted.indexOf(latest.shift() as number), 1);
      let place = latest.push(score) - 1;
      for (; place > 0 && sorted[place - 1] > score; place--) sorted[place] = sorted[place - 1];
      sorted[place] = score;
    }
    return sorted.length < ballot.needed ? 0 : sorted[sorted.length - ballot.needed];
  }

  /** Rows since the oldest abnormal verdict that still counts: the delay that voting has added. */
  delayRows(threshold: number): number {
    const { latest, rowsSinceVerdict } = this.state;
    const oldest = latest.findIndex((score) => score > threshold);
    return oldest < 0 ? 0 : (latest.length - 1 - oldest) * this.ballot.stepRows + rowsSinceVerdict;
  }

  describe(threshold: number): string {
    const abnormal = this.state.latest.filter((score) => score > threshold).length;
    return `${abnormal} of the last ${this.state.latest.length} verdicts are abnormal`;
  }
}
