import { SECOND } from '../../../foundation/duration.ts';
import type { Event } from '../../alarms/event.ts';
import type { JournalEntry, Presence, UplinkParts } from '../uplink.ts';
import { DataType, type Metric, REBIRTH } from './payload.ts';

const EVENT = 'Event';
const STANDING = 'Standing Alarms';
const SHORTENED_MESSAGE_LENGTH = 200;

export const silenceOf = (device: string): string => `silent:${device}`;

export function bdSeqMetric(bdSeq: number, time: number): Metric {
  return { name: 'bdSeq', type: DataType.Int64, time, value: bdSeq };
}

export function rebirthMetric(time: number): Metric {
  return { name: REBIRTH, type: DataType.Boolean, time, value: false };
}

/** The metrics of the node itself, from one birth on: its alarms and its events. */
export class NodeMetrics {
  /** By monitor. */
  readonly #names = new Map<string, string>();
  /** The monitors in alarm, as the host knows them. */
  readonly #standing: Set<string>;
  readonly #atBirth: Presence;
  readonly #newestAtBirth: number;
  readonly #maxBytes: number;
  #eventTime = 0;

  constructor({ monitors, points, presence, events }: UplinkParts, maxBytes: number) {
    for (const monitor of monitors) this.#names.set(monitor, `Alarms/${monitor}`);
    for (const { device } of points) this.#names.set(silenceOf(device), `Silent/${device}`);
    this.#atBirth = presence();
    this.#newestAtBirth = events.newest();
    this.#standing = new Set(this.#atBirth.alarms.map(({ monitor }) => monitor));
    this.#maxBytes = maxBytes;
  }

  stands(monitor: string): boolean {
    return this.#standing.has(monitor);
  }

  birth(bdSeq: number, time: number): Metric[] {
    const facts: Omit<Metric, 'time'>[] = [
      { name: 'Properties/Version', type: DataType.String, value: this.#atBirth.version },
      { name: EVENT, type: DataType.String, value: null },
      { name: STANDING, type: DataType.Int32, value: this.#standing.size },
      ...[...this.#names].map(([monitor, name]) => ({ name, type: DataType.Boolean, value: this.stands(monitor) })),
    ];
    const readOnly = facts.map((fact) => ({ ...fact, time, properties: { readOnly: true } }));
    return [bdSeqMetric(bdSeq, time), rebirthMetric(time), ...readOnly];
  }

  /** The event, and what it changes. The birth has told the outcome of those before it, so they are history. */
  ofEvent({ seq, body }: JournalEntry): Metric[] {
    const event: Event = JSON.parse(body);
    const historical = seq <= this.#newestAtBirth;
    const time = this.#distinctTime(Date.parse(event.time));
    const value = Buffer.byteLength(body) <= this.#maxBytes ? body : shorten(event);
    const metrics: Metric[] = [{ name: EVENT, type: DataType.String, time, value, historical }];
    const raised = event.type === 'alarm.raised';
    if (!event.monitor || !(raised || event.type === 'alarm.cleared')) return metrics;
    const name = this.#names.get(event.monitor);
    if (name) metrics.push({ name, type: DataType.Boolean, time, value: raised, historical });
    if (historical) return metrics;
    if (raised) this.#standing.add(event.monitor);
    else this.#standing.delete(event.monitor);
    return [...metrics, { name: STANDING, type: DataType.Int32, time, value: this.#standing.size }];
  }

  /** A historian keeps one value per metric and millisecond, and one poll can cause several events. */
  #distinctTime(time: number): number {
    const collides = time <= this.#eventTime && time > this.#eventTime - SECOND;
    this.#eventTime = collides ? this.#eventTime + 1 : time;
    return this.#eventTime;
  }
}

function shorten({ evidence: _, ...event }: Event): string {
  return JSON.stringify({ ...event, message: event.message.slice(0, SHORTENED_MESSAGE_LENGTH), shortened: true });
}
