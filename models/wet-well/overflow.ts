import { formatDuration, MINUTE, SECOND } from '../../foundation/duration.ts';
import { type Line, median } from './history.ts';
import { keepLast, Spell } from './signals.ts';
import { type Station, type Verdicts, volumeAt } from './station.ts';
import { sayFlow, sayLevel } from './wording.ts';

export interface OverflowMemory {
  /** Recent levels at which the first pump started, and at which a further one joined it. */
  dutyLevels: number[];
  assistLevels: number[];
  spill?: { from: number; to: number; peak: number };
}

/** A trusted level, and what the pumps are doing about it. */
export interface Situation {
  readonly time: number;
  readonly level: number;
  readonly trend?: Line;
  /** `all` is every pump at full speed; `some` includes not knowing. */
  readonly effort: 'none' | 'some' | 'all';
}

/** In metres below the overflow level. */
const SPILL = { start: 0.01, end: 0.04 };
const BRIM_SHARE = 0.95;
/** Shares of the room above a start level, past which the pump that should have started has failed to. */
const OVERDUE = 0.1;
const ASSIST_UNKNOWN = 0.3;

/** Time to overflow from the present net rise, which needs no knowledge of the pumps, and the record of spills. */
export class OverflowWatch {
  /** NaN unless the level is rising. */
  timeLeft = Number.NaN;
  readonly #station: Station;
  readonly #verdicts: Verdicts;
  readonly #memory: OverflowMemory;
  readonly #danger = new Spell();
  readonly #safety = new Spell();
  readonly #belowWeir = new Spell();

  constructor(station: Station, verdicts: Verdicts, memory: OverflowMemory) {
    this.#station = station;
    this.#verdicts = verdicts;
    this.#memory = memory;
  }

  noteStart(level: number, isFirst: boolean): void {
    if (!this.#verdicts.stands('overflow')) keepLast(this.#memory[isFirst ? 'dutyLevels' : 'assistLevels'], level, 9);
  }

  /** The level cannot be believed, so what was about to clear must start again. */
  lose(time: number): void {
    this.timeLeft = Number.NaN;
    this.#safety.length(time, false);
    this.#belowWeir.length(time, false);
  }

  judge({ time, level, trend, effort }: Situation, hasMoved: boolean): void {
    const station = this.#station;
    const rise = trend && trend.rise > 3 * trend.error ? trend.rise : Number.NaN;
    const room = Math.max(0, volumeAt(station, station.overflow) - volumeAt(station, level));
    this.timeLeft = this.#memory.spill ? 0 : (room / rise) * SECOND;
    const isBeyondControl = effort === 'all' || level > this.#overdueLevel(effort);
    const isAtBrim = level >= BRIM_SHARE * station.overflow;
    const dangerFor = this.#danger.length(time, isAtBrim || (isBeyondControl && this.timeLeft <= station.warning));
    const safeFor = this.#safety.length(
      time,
      dangerFor < 0 && level < this.#overdueLevel('some') && !(effort === 'all' && rise > 0),
    );
    if (dangerFor >= 20 * SECOND) {
      const pumps = { none: ' with no pump running', some: '', all: ' with every pump running' }[effort];
      const weir = sayLevel(station, station.overflow);
      const outlook =
        this.timeLeft > 0
          ? `gaining ${sayFlow(rise)}${pumps}, and will overflow at ${weir} in about ${Math.ceil(this.timeLeft / MINUTE)} min at this rate, or sooner if inflow grows`
          : `and it overflows at ${weir}`;
      this.#verdicts.raise('overflow', `The well is at ${sayLevel(station, level)}, ${outlook}`);
    } else if (safeFor >= 10 * MINUTE && hasMoved) {
      this.#verdicts.clear(
        'overflow',
        `The well is down to ${sayLevel(station, level)}, and no longer heading for overflow`,
      );
    }
    this.#judgeSpill(time, level, hasMoved);
  }

  #overdueLevel(effort: Situation['effort']): number {
    const { overflow } = this.#station;
    const above = (level: number, share: number): number => level + share * (overflow - level);
    const duty = median(this.#memory.dutyLevels) || 0.7 * overflow;
    if (effort === 'none') return above(duty, OVERDUE);
    return above(Math.max(duty, median(this.#memory.assistLevels)), OVERDUE) || above(duty, ASSIST_UNKNOWN);
  }

  #judgeSpill(time: number, level: number, hasMoved: boolean): void {
    const station = this.#station;
    const memory = this.#memory;
    if (level >= station.overflow - SPILL.start) {
      const state = `The well is spilling: its level is ${sayLevel(station, level)}, and it overflows at ${sayLevel(station, station.overflow)}`;
      if (!memory.spill) this.#verdicts.record('spill.started', time, state);
      memory.spill = { from: memory.spill?.from ?? time, to: time, peak: Math.max(level, memory.spill?.peak ?? 0) };
      this.#verdicts.raise('spill', state);
    }
    if (this.#belowWeir.length(time, level < station.overflow - SPILL.end) < 2 * MINUTE || !hasMoved) return;
    if (memory.spill) {
      const { from, to, peak } = memory.spill;
      memory.spill = undefined;
      const unseen =
        time - to > 15 * MINUTE ? `. It may have gone on unseen for up to ${formatDuration(time - to)} more` : '';
      this.#verdicts.record(
        'spill.ended',
        to,
        `The spill lasted ${formatDuration(to - from)}, and the level reached ${sayLevel(station, peak)}${unseen}`,
      );
    }
    if (this.#verdicts.stands('spill'))
      this.#verdicts.clear('spill', `The well has stopped spilling, and is at ${sayLevel(station, level)}`);
  }
}
