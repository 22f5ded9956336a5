import { DAY, formatDuration, HOUR, MINUTE, SECOND } from '../../foundation/duration.ts';
import type { Fault } from '../pipeline/contract.ts';
import { type Cycle, CycleMeter, DRAIN_BACK, lonePump, type Phase, SPIN_UP } from './cycles.ts';
import { FloatCheck } from './float.ts';
import { type Line, median, VolumeHistory } from './history.ts';
import { LevelGuard } from './level-guard.ts';
import { type OverflowMemory, OverflowWatch, type Situation } from './overflow.ts';
import { Pump, type PumpMemory } from './pump.ts';
import { HeldValue, keepLast, Spell } from './signals.ts';
import { LITRES, type Station, type Verdicts, volumeAt } from './station.ts';
import { Weather, type WeatherMemory } from './weather.ts';
import { sayFlow, sayLevel } from './wording.ts';

/** Plain data that outlasts a restart. */
export interface WellMemory extends OverflowMemory, WeatherMemory {
  pumps: Record<string, PumpMemory>;
  topSpeed: number;
}

const JUDGE_EVERY = 10 * SECOND;
const TREND_SPAN = { least: 45 * SECOND, most: 3 * MINUTE };
/** A pump moves nothing when the well rises as it did at rest, give or take this share of a pump's flow. */
const IDLE_SHARE = 0.15;
/** Pumps that share a main each give at least this much of their own flow. */
const PARALLEL_SHARE = 0.8;
/** The inflow of a rest says nothing of the weather after this long. */
const REST_TELLS_FOR = HOUR;
/** Of the storm limit: inflow above this is already more than a dry day brings. */
const DAMP_SHARE = 0.8;
const FULL_SPEED = 0.97;

export const blankMemory = (): WellMemory => ({
  pumps: {},
  dutyLevels: [],
  assistLevels: [],
  peaks: [],
  peak: 0,
  topSpeed: 0,
});

/** Moves the times that it holds onto another axis. */
export function shiftMemory(memory: WellMemory, offset: number): WellMemory {
  const { spill, dayFrom, wetAt } = memory;
  return {
    ...memory,
    spill: spill && { ...spill, from: spill.from + offset, to: spill.to + offset },
    dayFrom: dayFrom === undefined ? undefined : dayFrom + offset,
    wetAt: wetAt === undefined ? undefined : wetAt + offset,
  };
}

/** A wet well's flows and faults, from its level and run states. */
export class Well {
  readonly pumps: readonly Pump[];
  readonly weather: Weather;
  readonly memory: WellMemory;
  readonly #station: Station;
  readonly #verdicts: Verdicts;
  readonly #inputs: readonly HeldValue[];
  readonly #guard: LevelGuard;
  readonly #overflow: OverflowWatch;
  readonly #float: FloatCheck;
  readonly #history = new VolumeHistory();
  readonly #cycles = new CycleMeter(this.#history);
  readonly #lifetime: number;
  /** The last few trusted levels. */
  readonly #levels: number[] = [];
  readonly #spells = { rain: new Spell(), idle: new Spell(), doubt: new Spell(), trust: new Spell() };
  #phase: Phase = { running: Number.NaN, from: -Infinity };
  /** Since when every run state has been known. */
  #knownFrom = Infinity;
  /** The present run began from rest, and its opening flow is still to be taken. */
  #isOpening = false;
  #trustedAt = -Infinity;
  #isLevelMissing = false;
  #judgedAt = -Infinity;
  #inflow = { flow: Number.NaN, time: -Infinity };

  constructor(station: Station, verdicts: Verdicts, memory = blankMemory()) {
    this.#station = station;
    this.#verdicts = verdicts;
    this.memory = memory;
    this.pumps = station.pumps.map((name) => {
      memory.pumps[name] ??= { baseline: [], drawn: [], flows: [], backflows: [] };
      return new Pump(name, memory.pumps[name], station, verdicts);
    });
    this.#lifetime = Math.max(30 * SECOND, 3 * station.every);
    const count = 1 + station.pumps.length * (station.isVariableSpeed ? 2 : 1);
    this.#inputs = Array.from({ length: count }, () => new HeldValue(this.#lifetime));
    this.#guard = new LevelGuard(station.overflow);
    this.#overflow = new OverflowWatch(station, verdicts, memory);
    this.#float = new FloatCheck(station, verdicts);
    this.weather = new Weather(memory);
  }

  /** Inputs are numbered: the level in its own unit, the run states, any speeds, then any float. */
  see(time: number, input: number, value: number): void {
    if (input === 0) this.#isLevelMissing = !Number.isFinite(value);
    if (!Number.isFinite(value)) return;
    if (input === 0) this.#seeLevel(time, value * this.#station.unit.metres);
    else if (input <= this.pumps.length) {
      if (value !== 0 && this.#inputs[input].before(time) === 0) this.pumps[input - 1].start(time);
      this.#inputs[input].see(time, value === 0 ? 0 : 1);
    } else if (input < this.#inputs.length) {
      this.memory.topSpeed = Math.max(this.memory.topSpeed, value);
      this.#inputs[input].see(time, value);
    } else this.#float.judge(time, value !== 0, this.#inputs[0].before(time), this.#isTrusted(time));
  }

  /** The values of `pointsOf`, NaN where they cannot be known. */
  read(time: number): number[] {
    const when = (isKnown: boolean, value: number): number => (isKnown ? Math.round(10 * value) / 10 : Number.NaN);
    const isTrusted = this.#isTrusted(time) && !this.#isLevelMissing;
    const isStorm = this.weather.isStorm(time);
    return [
      when(isTrusted && time - this.#inflow.time <= (isStorm ? 5 : 20) * MINUTE, this.#inflow.flow * LITRES),
      when(isTrusted, this.#overflow.timeLeft / MINUTE),
      when(isTrusted, this.memory.spill ? 1 : 0),
      when(isTrusted, isStorm ? 1 : 0),
      ...this.pumps.flatMap((pump) => {
        const isFresh = time - pump.measuredAt <= DAY && !this.#verdicts.stands(`draw-down:${pump.name}`);
        return [
          when(isFresh, pump.flow * LITRES),
          when(isFresh, (100 * pump.recentFlow) / pump.baseline),
          when(time - this.#knownFrom >= HOUR, pump.startsInHour(time)),
          when(isFresh, pump.backflow * LITRES),
        ];
      }),
    ];
  }

  /**
   * Whether a storm, now or lately, explains a detector's finding. Of a sensor's faults it explains one: a level that
   * stands nearly still, because the pumps just match the rain or the well spills.
   */
  excuses(time: number, fault?: Fault): boolean {
    if (!this.weather.isUnsettled(time)) return false;
    if (fault?.origin !== 'sensor') return true;
    return fault.name === 'frozen' && this.#phase.running > 0 && this.#isTrusted(time);
  }

  #isTrusted(time: number): boolean {
    return !this.#guard.doubt && time - this.#trustedAt <= this.#lifetime;
  }

  #seeLevel(time: number, level: number): void {
    this.#inputs[0].see(time, level);
    this.#followPumps(time);
    const guard = this.#guard;
    const wasDoubted = guard.doubt !== undefined;
    guard.see(time, level, this.#phase.running > 0);
    this.#judgeMeter(time, level);
    // A spike is only skipped, but what led up to a freeze or a lasting jump is not to be fitted with what follows.
    const isBreak = time - this.#trustedAt > this.#lifetime;
    if (guard.doubt === 'frozen' || isBreak || (guard.hasJumped && !guard.doubt && !wasDoubted)) {
      this.#history.forget();
      this.#levels.length = 0;
      this.#overflow.lose(time);
    }
    if (guard.doubt) return;
    this.#trustedAt = time;
    this.#history.add(time, volumeAt(this.#station, level));
    keepLast(this.#levels, level, 3);
    if (time - this.#judgedAt < JUDGE_EVERY || this.#levels.length < 3) return;
    this.#judgedAt = time;
    this.#judge(time);
  }

  #followPumps(time: number): void {
    let running = 0;
    let changedAt = -Infinity;
    for (let pump = 0; pump < this.pumps.length; pump++) {
      const state = this.#inputs[1 + pump];
      running += state.before(time) * 2 ** pump;
      if (state.changedAt > changedAt) changedAt = state.changedAt;
    }
    this.#knownFrom = Number.isNaN(running) ? Infinity : Math.min(this.#knownFrom, time);
    const ended = this.#phase;
    if (Object.is(running, ended.running)) return;
    const from = changedAt > ended.from ? changedAt : time;
    this.#phase = { running, from };
    this.#spells.idle.length(time, false);
    this.#isOpening = ended.running === 0 && !this.#station.isVariableSpeed;
    this.#take(time, this.#cycles.end(ended, from));
    if (running > ended.running && (running & ended.running) === ended.running && this.#isTrusted(time)) {
      this.#overflow.noteStart(this.#levels.at(-1) as number, ended.running === 0);
    }
  }

  #take(time: number, cycle?: Cycle): void {
    if (!cycle || this.#station.isVariableSpeed) return;
    const pump = this.pumps[cycle.pump];
    pump.flow = cycle.flow;
    pump.measuredAt = time;
    pump.idleRuns.clear();
    this.#verdicts.clear(`draw-down:${pump.name}`, `${pump.name} draws the well down again, at ${sayFlow(cycle.flow)}`);
    if (!this.weather.isStorm(time) && !this.#verdicts.isInMaintenance()) pump.learn(cycle, this.pumps);
  }

  #judge(time: number): void {
    const { running, from } = this.#phase;
    const { every } = this.#station;
    const settled = from + (running === 0 ? DRAIN_BACK / 2 : SPIN_UP);
    const span = Math.min(time - settled, Math.max(TREND_SPAN.most, 6 * every));
    const trend = span >= TREND_SPAN.least ? this.#history.fit(time - span, time) : undefined;
    const effort = this.#effort(time);
    this.#overflow.judge({ time, level: median(this.#levels), trend, effort }, this.#guard.hasMoved);
    this.#take(time, this.#cycles.during(this.#phase, time));
    if (trend) this.#judgeInflow(time, trend, effort);
    const mayRaise = !this.weather.isStorm(time);
    for (const pump of this.pumps) pump.judgeStarts(time, mayRaise, time - this.#knownFrom >= HOUR);
  }

  #effort(time: number): Situation['effort'] {
    const { running } = this.#phase;
    if (running === 0) return 'none';
    const speeds = this.#inputs.slice(1 + this.pumps.length);
    const hasSpeedLeft = speeds.some((speed) => speed.before(time) < FULL_SPEED * this.memory.topSpeed);
    return running === 2 ** this.pumps.length - 1 && !hasSpeedLeft ? 'all' : 'some';
  }

  /** A well that does not fall has either more coming in, which is weather, or a pump that moves nothing. */
  #judgeInflow(time: number, { rise, error }: Line, effort: Situation['effort']): void {
    const { running, from } = this.#phase;
    const pumpFlow = Math.max(0, ...this.pumps.map(({ baseline, flow }) => baseline || flow || 0)) || Number.NaN;
    // NaN until every pump is measured, because the first to be may be a blocked one.
    const limit = this.weather.limit(Math.max(...this.pumps.map(({ soundFlow }) => soundFlow)));
    const leastRise = rise - 3 * error;
    if (running === 0) {
      const hasSettled = time - from >= DRAIN_BACK + TREND_SPAN.most;
      if (time - from >= DRAIN_BACK + TREND_SPAN.least) this.#inflow = { flow: Math.max(0, rise), time };
      if (hasSettled) this.weather.noteInflow(time, leastRise);
      if (this.#spells.rain.length(time, hasSettled && leastRise > limit) >= MINUTE / 2) this.weather.noteRain(time);
      return;
    }
    const rest = this.#cycles.lastRest;
    const restRise = rest?.rise ?? Number.NaN;
    const margin = IDLE_SHARE * (pumpFlow || 2 * restRise);
    const busy = this.pumps.filter((_, pump) => running & (1 << pump));
    const lone: Pump | undefined = this.pumps[lonePump(running)];
    const risesAsAtRest = Math.abs(rise - restRise) < margin && leastRise > -error && !this.#station.isVariableSpeed;
    // Several sound pumps do not all fail at once.
    const isIdle = risesAsAtRest && (lone !== undefined || busy.some(({ idleRuns }) => idleRuns.size > 0));
    const isStorm = this.weather.isStorm(time);
    if (lone && this.#isOpening && time - from >= 1.5 * MINUTE) {
      this.#isOpening = false;
      const isTelling = time - from < 5 * MINUTE && rise < restRise + margin && !isStorm;
      lone.open(isTelling ? restRise - rise : Number.NaN, !isIdle);
    }
    const flows = busy.map(({ leastFlow }) => leastFlow);
    const outflow = flows.reduce((sum, flow) => sum + flow, 0);
    const isLosing = leastRise > 0 || this.memory.spill !== undefined;
    const isOverwhelmed = effort === 'all' && !lone && isLosing;
    // A pump that fails in mid-run looks just like rain, so only a rise that was seen can begin a storm.
    const seenInflow = rest && time - rest.time <= REST_TELLS_FOR ? rest.rise - 3 * rest.error : Number.NaN;
    // Rain can leave the pumps no further rest, so one on its way to the limit has to do.
    const restedWet = seenInflow > DAMP_SHARE * limit && seenInflow + this.#cycles.growthSinceRest(time) > limit;
    const staysWet = restedWet && leastRise + (lone ? 1 : PARALLEL_SHARE) * outflow > limit;
    // A storm goes on while it would be one even if the best running pump moved nothing.
    const goesOn = isStorm && (isOverwhelmed || leastRise + PARALLEL_SHARE * (outflow - Math.max(...flows)) > limit);
    const rainFor = this.#spells.rain.length(time, leastRise > limit || (!isIdle && (staysWet || goesOn)));
    if (rainFor >= (isStorm ? 0 : TREND_SPAN.most + MINUTE)) this.weather.noteRain(time);

    const idleFor = this.#spells.idle.length(time, isIdle && !isStorm);
    if (idleFor < MINUTE) return;
    const state = `has run for ${formatDuration(time - from)} and the well still gains ${sayFlow(rise)}, against ${sayFlow(restRise)} at rest`;
    for (const pump of busy) pump.idle(from, idleFor, state);
  }

  #judgeMeter(time: number, level: number): void {
    const { doubt, ignoresPumps, hasMoved } = this.#guard;
    const isFaulty = doubt === 'dropout' || (ignoresPumps && !this.memory.spill);
    const faultyFor = this.#spells.doubt.length(time, isFaulty);
    const soundFor = this.#spells.trust.length(time, !doubt);
    if (faultyFor >= 15 * MINUTE) {
      const fault = doubt === 'dropout' ? 'dropped out to' : 'been frozen at';
      this.#verdicts.raise(
        'level',
        `The level has ${fault} ${sayLevel(this.#station, level)} for ${formatDuration(faultyFor)}, so overflow cannot be foreseen. Check the meter`,
      );
    } else if (soundFor >= 5 * MINUTE && hasMoved && this.#verdicts.stands('level')) {
      this.#verdicts.clear('level', `The level moves again, and is ${sayLevel(this.#station, level)}`);
    }
  }
}
