import { randomUUID } from 'node:crypto';
import type { Event, EventDraft, Evidence, Priority, StandingAlarm } from './event.ts';

export interface AlarmJournal {
  /** By monitor. */
  readonly standing: ReadonlyMap<string, StandingAlarm>;
  append(draft: EventDraft): Event;
}

export interface Raising {
  readonly priority: Priority;
  readonly message: string;
  readonly evidence?: Evidence;
}

/** Turns "in alarm or not" into episodes: each is raised once and cleared once, however often it is reported. */
export class Alarms {
  readonly #journal: AlarmJournal;
  readonly #onEvent: (event: Event) => void;
  readonly #isSynchronised: () => boolean;

  constructor(journal: AlarmJournal, onEvent: (event: Event) => void, isSynchronised = (): boolean => true) {
    this.#isSynchronised = isSynchronised;
    this.#journal = journal;
    this.#onEvent = onEvent;
  }

  stands(monitor: string): boolean {
    return this.#journal.standing.has(monitor);
  }

  raise(monitor: string, time: number, { priority, message, evidence }: Raising): void {
    if (this.stands(monitor)) return;
    this.#record(time, { type: 'alarm.raised', alarm: randomUUID(), monitor, priority, message, evidence });
  }

  clear(monitor: string, time: number, message: string): void {
    const standing = this.#journal.standing.get(monitor);
    if (!standing) return;
    const { alarm, priority, since } = standing;
    this.#record(time, { type: 'alarm.cleared', alarm, monitor, priority, message, raised: since });
  }

  /** Ends the episodes that nothing watches any more, which could otherwise never clear. */
  closeAllBut(watched: readonly string[], time: number): void {
    for (const monitor of [...this.#journal.standing.keys()].filter((name) => !watched.includes(name))) {
      this.clear(monitor, time, `${monitor} is no longer configured, so its alarm is closed. The fault may remain`);
    }
  }

  #record(time: number, draft: Omit<EventDraft, 'time'>): void {
    const mark = this.#isSynchronised() ? undefined : ({ clock: 'unsynchronised' } as const);
    this.#onEvent(this.#journal.append({ time: new Date(time).toISOString(), ...draft, ...mark }));
  }
}
