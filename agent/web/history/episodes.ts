import type { Event, StandingAlarm } from '../../alarms/event.ts';
import { EVENT_ALARM, EVENT_RAISED, EVENT_ROLE, EVENT_TIME } from '../../store/episode-indexes.ts';
import type { TimeRange } from '../../store/readings/stored-frame.ts';
import type { Tables } from '../../store/readings/tables.ts';
import type { AlarmList, Episode } from '../api.ts';

export const iso = (time: number): string => new Date(time).toISOString();

/** Events at these positions were dated by a wrong clock. */
interface Correction {
  readonly first: number;
  readonly last: number;
  readonly offset: number;
}

export interface Story {
  readonly episode: Episode;
  /** As they were journalled. */
  readonly events: readonly Event[];
  /** What was added to the time of the raise, to put it on the clock of the readings. */
  readonly offset: number;
}

/** Episodes as the journal tells them. Their times are corrected, as those of the readings are. */
export class Episodes {
  readonly #tables: Tables;
  readonly #corrections: Correction[];
  readonly #standing: StandingAlarm[];

  constructor(tables: Tables) {
    this.#tables = tables;
    this.#standing = tables.rows<[string]>('SELECT body FROM alarms').map(([body]) => JSON.parse(body));
    this.#corrections = this.#events(`${EVENT_ROLE} = 'correction'`).flatMap(
      ([position, { seq, offset, concerns }]) => {
        const { firstSeq, lastSeq } = concerns ?? {};
        return offset && firstSeq && lastSeq
          ? { first: position - seq + firstSeq, last: position - seq + lastSeq, offset }
          : [];
      },
    );
  }

  story(alarm: string): Story | undefined {
    const rows = this.#events(`${EVENT_ALARM} = ? ORDER BY seq`, alarm);
    const events = rows.map(([, event]) => event);
    const standing = this.#standing.find((each) => each.alarm === alarm);
    const [first] = events;
    const { monitor, priority, message } = standing ?? first ?? {};
    if (!monitor || !priority) return undefined;
    const offsetOf = (index: number): number => {
      const position = rows[index]?.[0];
      return this.#corrections.findLast(({ first, last }) => position >= first && position <= last)?.offset ?? 0;
    };
    const timeOf = (index: number): string => iso(Date.parse(events[index].time) + offsetOf(index));
    const end = events.findIndex(({ type }) => type === 'alarm.cleared' || type === 'alarm.ended');
    const seen = events.findIndex(({ type }) => type === 'alarm.acknowledged');
    const offset = offsetOf(0);
    const episode = {
      alarm,
      monitor,
      priority,
      message,
      raised: iso(Date.parse(standing?.since ?? first.raised ?? first.time) + offset),
      cleared: end < 0 ? undefined : timeOf(end),
      held: (standing ?? events.findLast(({ type }) => /^alarm\.(raised|held|ended)$/.test(type)))?.held,
      acknowledged: seen < 0 ? standing?.acknowledged : { by: events[seen].by ?? '', time: timeOf(seen) },
      blame: events.find(({ evidence }) => evidence)?.evidence?.blame ?? [],
    };
    return { episode, events, offset };
  }

  /** Newest first, of those that began before the position `before`. */
  list(limit: number, before: number): AlarmList {
    const sql = `SELECT seq, ${EVENT_ALARM} FROM events WHERE ${EVENT_ROLE} = 'start' AND seq < ? ORDER BY seq DESC LIMIT ?`;
    const starts = this.#tables.rows<[number, string]>(sql, before, limit + 1);
    return {
      alarms: starts.slice(0, limit).flatMap(([, alarm]) => this.story(alarm)?.episode ?? []),
      next: starts.length > limit ? starts[limit - 1][0] : undefined,
    };
  }

  /** Those that stood at some time in the range, oldest first. Of those that have ended, the newest `limit`. */
  during({ from, to }: TimeRange, limit: number): Episode[] {
    const ended = this.#tables.rows<[string]>(
      `SELECT ${EVENT_ALARM} FROM events
       WHERE ${EVENT_ROLE} = 'end' AND ${EVENT_TIME} >= ? AND ${EVENT_RAISED} <= ? ORDER BY ${EVENT_TIME} DESC LIMIT ?`,
      iso(from),
      iso(to),
      limit,
    );
    const sql = `SELECT ${EVENT_ALARM} FROM events WHERE ${EVENT_ROLE} IN ('start', 'end') AND seq BETWEEN ? AND ? LIMIT ?`;
    const misdated = this.#corrections.flatMap(({ first, last }) =>
      this.#tables.rows<[string]>(sql, first, last, limit),
    );
    const alarms = new Set([...ended.flat(), ...misdated.flat(), ...this.#standing.map(({ alarm }) => alarm)]);
    return [...alarms]
      .flatMap((alarm) => this.story(alarm)?.episode ?? [])
      .filter(({ raised, cleared }) => Date.parse(raised) <= to && (!cleared || Date.parse(cleared) >= from))
      .sort((a, b) => Date.parse(a.raised) - Date.parse(b.raised));
  }

  #events(condition: string, ...values: unknown[]): [position: number, event: Event][] {
    const rows = this.#tables.rows<[number, string]>(`SELECT seq, body FROM events WHERE ${condition}`, ...values);
    return rows.map(([position, body]) => [position, JSON.parse(body)]);
  }
}
