import { DAY, MINUTE } from '../../foundation/duration.ts';
import { Spell } from './signals.ts';
import type { Station, Verdicts } from './station.ts';
import { sayLevel } from './wording.ts';

/** A float swings through about this many metres between making and breaking. */
const SWING = 0.2;

/** Checks a float switch and the level meter against each other. */
export class FloatCheck {
  readonly #station: Station;
  readonly #verdicts: Verdicts;
  readonly #discord = new Spell();
  readonly #accord = new Spell();
  #wasLifted?: boolean;

  constructor(station: Station, verdicts: Verdicts) {
    this.#station = station;
    this.#verdicts = verdicts;
  }

  /** `level` is what the meter says, believed or not. */
  judge(time: number, isLifted: boolean, level: number, isTrusted: boolean): void {
    const { floatAt = Number.NaN } = this.#station;
    const disagrees = isLifted ? !(level >= floatAt - SWING) : level > floatAt + SWING;
    const agreedFor = this.#accord.length(time, !disagrees && isTrusted);
    if (this.#discord.length(time, disagrees) >= 2 * MINUTE) {
      this.#wasLifted = isLifted;
      const meter = Number.isNaN(level) ? 'gives no reading' : `reads ${sayLevel(this.#station, level)}`;
      const float = `The float at ${sayLevel(this.#station, floatAt)} is ${isLifted ? 'lifted' : 'down'}`;
      this.#verdicts.raise('float', `${float}, but the level meter ${meter}. Check both`);
    } else if (this.#verdicts.stands('float') && agreedFor >= (this.#wasLifted === !isLifted ? MINUTE : DAY)) {
      // A stuck float agrees whenever the water comes to its side, so agreement counts for little until it has moved.
      this.#verdicts.clear('float', `The float agrees with the level of ${sayLevel(this.#station, level)} again`);
    }
  }
}
