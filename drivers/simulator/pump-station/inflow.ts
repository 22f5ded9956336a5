import { DAY, HOUR, type Milliseconds } from '../../../foundation/duration.ts';
import type { Random } from '../../../foundation/random.ts';
import type { StationDesign } from './design.ts';

const WANDER_TIME: Milliseconds = HOUR;
/** The second harmonic of the day, as a share of the first: it makes a morning and an evening peak, and a deep night. */
const TWICE_DAILY = 0.35;
/** A storm spends this share of its length rising, and as much falling. */
const RAMP_SHARE = 0.3;

export interface Storm {
  readonly start: number;
  readonly duration: Milliseconds;
  /** The inflow at its height, as a share of what both pumps can lift: 0.8 needs both, and 1.4 overflows. */
  readonly peak: number;
}

/** What the sewer brings: the day's pattern, a random wander, and storms. */
export class Inflow {
  readonly storms: Storm[] = [];
  readonly #design: StationDesign;
  readonly #random: Random;
  #wander = 0;

  constructor(design: StationDesign, random: Random) {
    this.#design = design;
    this.#random = random;
  }

  /** m³/s, after one more `step`. `rain` is the peak of a storm that does not end. */
  next(time: number, step: Milliseconds, rain: number): number {
    const { meanInflow, dailySwing, wander, peakTime, capacities, parallelShare } = this.#design;
    // An Ornstein-Uhlenbeck process of unit variance.
    const decay = step / WANDER_TIME;
    this.#wander += Math.sqrt(2 * decay) * this.#random.normal() - decay * this.#wander;
    const angle = (2 * Math.PI * ((time - peakTime) % DAY)) / DAY;
    const daily = Math.cos(angle) - TWICE_DAILY * Math.cos(2 * angle);
    const dry = meanInflow * Math.max(0, 1 + dailySwing * daily + wander * this.#wander);
    const bothPumps = parallelShare * (capacities[0] + capacities[1]);
    let runoff = Math.max(0, rain * bothPumps - meanInflow);
    for (const { start, duration, peak } of this.storms) {
      const progress = (time - start) / duration;
      if (progress <= 0 || progress >= 1) continue;
      const ramp = Math.min(1, Math.min(progress, 1 - progress) / RAMP_SHARE);
      runoff += Math.max(0, peak * bothPumps - meanInflow) * Math.sin((ramp * Math.PI) / 2) ** 2;
    }
    return dry + runoff;
  }
}
