export const PRIORITIES = ['low', 'medium', 'high', 'critical'] as const;
export type Priority = (typeof PRIORITIES)[number];

/** Why an alarm was raised. */
export interface Evidence {
  readonly score?: number;
  readonly threshold?: number;
  /** Points, the most suspect first. */
  readonly blame: readonly string[];
  /** The readings that led up to the alarm: for each point, `[time, value]` pairs. */
  readonly readings: Readonly<Record<string, readonly (readonly [string, number | null])[]>>;
}

/** What happened. The journal adds who says so, and in which order. */
export interface EventDraft {
  readonly time: string;
  readonly type: string;
  readonly message: string;
  readonly alarm?: string;
  readonly monitor?: string;
  readonly priority?: Priority;
  /** On `alarm.cleared`: when the episode began. */
  readonly raised?: string;
  readonly evidence?: Evidence;
  /** The event's time may be wrong. A later `clock.corrected` says by how much. */
  readonly clock?: 'unsynchronised';
  /** In milliseconds. On `clock.stepped`: the step. On `clock.corrected`: what to add to the events it concerns. */
  readonly offset?: number;
  /** On `clock.corrected`: the span as the clock showed it, and the events made in it, if any. */
  readonly concerns?: {
    readonly from: string;
    readonly to: string;
    readonly firstSeq?: number;
    readonly lastSeq?: number;
  };
}

export interface Event extends EventDraft {
  readonly id: string;
  readonly gateway: string;
  readonly journal: string;
  readonly seq: number;
}

export interface StandingAlarm {
  readonly alarm: string;
  readonly monitor: string;
  readonly priority: Priority;
  readonly since: string;
  readonly message: string;
}

/** One line for a person, without the time. */
export function describeEvent({ seq, type, priority, monitor, message }: Event): string {
  return `#${seq} ${type}${monitor ? ` ${monitor} (${priority})` : ''}: ${message}`;
}
