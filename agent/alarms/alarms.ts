import { randomUUID } from 'node:crypto';
import { MINUTE, type Milliseconds } from '../../foundation/duration.ts';
import type { Cancel, Clock } from '../clock.ts';
import {
  type EventDraft,
  type Evidence,
  type HoldReason,
  PRIORITIES,
  type Priority,
  type StandingAlarm,
} from './event.ts';
import { FLOOD_MONITOR, FloodGauge } from './flood.ts';
import type { Silences } from './silences.ts';
import type { Stretches } from './stretches.ts';

/** Alarms of one asset that begin this close together are one incident. */
const GROUP_WINDOW: Milliseconds = 30 * MINUTE;
/** The members of a group clear at nearly the same time, so the last of them gets a little while to follow its leader. */
const GRACE_SHARE = 0.1;
const LONGEST_GRACE: Milliseconds = 5 * MINUTE;

export interface Raising {
  readonly priority: Priority;
  readonly message: string;
  readonly evidence?: Evidence;
  readonly asset?: string;
  readonly shadow?: boolean;
  /** A limit or a state: nothing but its own shelf or shadow mode holds it. */
  readonly isRule?: boolean;
  /** A storm explains it. */
  readonly isWeather?: boolean;
}

export interface AlarmParts {
  /** By monitor, held ones included. */
  readonly standing: ReadonlyMap<string, StandingAlarm>;
  readonly append: (draft: EventDraft) => void;
  readonly clock: Clock;
  readonly silences: Pick<Silences, 'has' | 'isInMaintenance'>;
  readonly stretches: Pick<Stretches, 'episodesOf' | 'noteEpisode' | 'endEpisode'>;
}

interface Hold {
  readonly held: HoldReason;
  readonly group?: string;
}

/** Picket's own monitors, such as `silent:radar`, have names that no configured one can. */
const isBuiltIn = (monitor: string): boolean => monitor.includes(':');
const rank = (priority: Priority): number => PRIORITIES.indexOf(priority);

/**
 * Turns "in alarm or not" into episodes: each is raised once and cleared once, however often it is reported.
 * One that should page nobody is journalled as held, and is raised after all if it outlasts the reason.
 */
export class Alarms {
  readonly #parts: AlarmParts;
  readonly #flood = new FloodGauge();
  /** By monitor, for held episodes. A restart loses it, and the episode is then raised without it. */
  readonly #evidence = new Map<string, Evidence | undefined>();
  readonly #pastWeather = new Set<string>();
  readonly #timers = new Set<Cancel>();

  constructor(parts: AlarmParts) {
    this.#parts = parts;
  }

  stands(monitor: string): boolean {
    return this.#parts.standing.has(monitor);
  }

  isInMaintenance(asset: string): boolean {
    return this.#parts.silences.isInMaintenance(asset);
  }

  raise(monitor: string, time: number, raising: Raising): void {
    if (this.stands(monitor)) return;
    const { priority, asset, message, evidence, isRule } = raising;
    const hold = this.#holdFor(monitor, time, raising);
    const alarm = randomUUID();
    if (hold) this.#evidence.set(monitor, evidence);
    if (!isRule && !isBuiltIn(monitor)) this.#parts.stretches.noteEpisode(monitor, { alarm, from: time, to: Infinity });
    this.#record(time, {
      type: hold ? 'alarm.held' : 'alarm.raised',
      alarm,
      monitor,
      priority,
      asset,
      message,
      ...hold,
      evidence,
    });
  }

  clear(monitor: string, time: number, message: string): void {
    const standing = this.#parts.standing.get(monitor);
    if (!standing) return;
    const { alarm, priority, asset, since, held } = standing;
    const from = Date.parse(since);
    this.#evidence.delete(monitor);
    this.#pastWeather.delete(monitor);
    this.#parts.stretches.endEpisode(monitor, alarm, time);
    this.#record(time, {
      type: held ? 'alarm.ended' : 'alarm.cleared',
      alarm,
      monitor,
      priority,
      asset,
      message,
      raised: since,
      held,
    });
    if (![...this.#parts.standing.values()].some(({ group }) => group === alarm)) return;
    const grace = Math.min(LONGEST_GRACE, GRACE_SHARE * Math.max(0, time - from));
    this.#later(this.#parts.clock.steady() + (monitor === FLOOD_MONITOR ? 0 : grace), () => this.review());
  }

  /** Raises an episode that was held for a storm and has outlasted it. */
  outlastWeather(monitor: string): void {
    if (this.#parts.standing.get(monitor)?.held !== 'weather') return;
    this.#pastWeather.add(monitor);
    this.review();
  }

  /** Raises the held episodes whose reason has lapsed. */
  review(isShadow: (monitor: string) => boolean = () => true): void {
    const { standing, silences, clock } = this.#parts;
    const time = clock.wall(clock.steady());
    for (const { alarm, monitor, priority, asset, since, message, held, group } of [...standing.values()]) {
      const isStillHeld =
        this.#isShelved(monitor) ||
        (held === 'weather' && !this.#pastWeather.has(monitor)) ||
        (held === 'shadow' && isShadow(monitor)) ||
        (held !== 'shelved' && held !== 'shadow' && silences.isInMaintenance(asset)) ||
        [...standing.values()].some((leader) => leader.alarm === group);
      if (!held || isStillHeld) continue;
      this.#record(time, {
        type: 'alarm.raised',
        alarm,
        monitor,
        priority,
        asset,
        message,
        raised: since,
        evidence: this.#evidence.get(monitor),
      });
    }
  }

  /** Ends the episodes that nothing watches any more, which could otherwise never clear. */
  closeAllBut(watched: readonly string[], time: number): void {
    for (const monitor of [...this.#parts.standing.keys()].filter((name) => !watched.includes(name))) {
      if (monitor === FLOOD_MONITOR) this.#endFloodWhenCalm();
      else
        this.clear(monitor, time, `${monitor} is no longer configured, so its alarm is closed. The fault may remain`);
    }
    // A full disk stores events but no states, so after a restart an episode that has cleared may seem to last.
    const { standing, stretches } = this.#parts;
    for (const monitor of watched.filter((name) => !isBuiltIn(name))) {
      for (const { alarm = '', to } of stretches.episodesOf(monitor)) {
        if (to === Infinity && alarm !== standing.get(monitor)?.alarm) stretches.endEpisode(monitor, alarm, time);
      }
    }
  }

  stop(): void {
    for (const cancel of this.#timers) cancel();
  }

  #holdFor(monitor: string, time: number, { priority, asset, shadow, isRule, isWeather }: Raising): Hold | undefined {
    const { standing, silences, clock } = this.#parts;
    if (shadow) return { held: 'shadow' };
    if (this.#isShelved(monitor)) return { held: 'shelved' };
    if (isRule) return undefined;
    if (silences.isInMaintenance(asset)) return { held: 'maintenance' };
    if (isWeather) return { held: 'weather' };

    const leads = (other: StandingAlarm): boolean =>
      !other.held &&
      !isBuiltIn(other.monitor) &&
      other.asset === asset &&
      rank(other.priority) >= rank(priority) &&
      Math.abs(time - Date.parse(other.since)) <= GROUP_WINDOW;
    // That a device has gone silent is news, whatever else is wrong with it.
    const leader = isBuiltIn(monitor) ? undefined : [...standing.values()].find(leads);
    if (leader) return { held: 'grouped', group: leader.alarm };

    if (this.#flood.count(clock.steady(), monitor) && !this.stands(FLOOD_MONITOR)) {
      this.raise(FLOOD_MONITOR, time, { priority: 'high', message: this.#flood.describe(), isRule: true });
      this.#endFloodWhenCalm();
    }
    const flood = standing.get(FLOOD_MONITOR);
    return flood && priority !== 'critical' ? { held: 'flood', group: flood.alarm } : undefined;
  }

  /** A shelf on a wet well covers each of its alarms, such as `well:overflow`. */
  #isShelved(monitor: string): boolean {
    return [monitor, monitor.split(':')[0]].some((name) => this.#parts.silences.has('shelf', name));
  }

  #endFloodWhenCalm(): void {
    const { clock, standing } = this.#parts;
    this.#later(this.#flood.calmAt, () => {
      if (clock.steady() < this.#flood.calmAt) return this.#endFloodWhenCalm();
      const left = [...standing.values()].filter(({ held }) => held === 'flood').map(({ monitor }) => monitor);
      this.clear(
        FLOOD_MONITOR,
        clock.wall(clock.steady()),
        `The flood is over. Held alarms that still stand: ${left.join(', ') || 'none'}`,
      );
    });
  }

  #later(steady: number, work: () => void): void {
    const cancel = this.#parts.clock.at(steady, () => {
      this.#timers.delete(cancel);
      work();
    });
    this.#timers.add(cancel);
  }

  #record(time: number, draft: Omit<EventDraft, 'time'>): void {
    this.#parts.append({ time: new Date(time).toISOString(), ...draft });
  }
}
