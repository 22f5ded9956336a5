import { HOUR, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import { Allowance } from '../../remote/allowance.ts';
import type { Condition } from '../../remote/condition.ts';
import type { Presence } from '../uplink.ts';

/** A burst of events shares one report. */
const GATHER: Milliseconds = 2 * SECOND;

/** Decides when the status is worth sending again. */
export class StatusPace {
  readonly #heartbeat: Milliseconds;
  /** A device that flaps costs four reports an hour. */
  readonly #routine = new Allowance(8, 2 * HOUR);
  /** The office learns from `seq` that the broker has lost the latest events. */
  readonly #news = new Allowance(12, HOUR);
  #last: { urgent: string; routine: string; seq: number; at: number } | undefined;
  /** The frames that were waiting when the link came up, until most have gone. */
  #framesToDrain = 0;

  constructor(heartbeat: Milliseconds) {
    this.#heartbeat = heartbeat;
  }

  /** Makes the next report due at once. */
  forget(): void {
    this.#last = undefined;
  }

  /** True if this report should go, and it is then taken to have gone. */
  admits({ alarms, journal, seq }: Presence, condition: Condition | undefined): boolean {
    const { events = 0, frames = 0 } = condition?.backlog ?? {};
    const last = this.#last;
    const now = performance.now();
    const urgent = JSON.stringify([alarms, journal, condition?.releases]);
    const routine = JSON.stringify([condition?.problems, events > 0]);
    const hasDrained = frames < this.#framesToDrain / 10;
    const isDue =
      last?.urgent !== urgent ||
      now - last.at >= this.#heartbeat ||
      ((routine !== last.routine || hasDrained) && this.#routine.take()) ||
      (seq !== last.seq && now - last.at >= GATHER && this.#news.take());
    if (!isDue) return false;
    if (!last || hasDrained) this.#framesToDrain = last ? 0 : frames;
    this.#last = { urgent, routine, seq, at: now };
    return true;
  }
}
