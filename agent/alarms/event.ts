export const PRIORITIES = ['low', 'medium', 'high', 'critical'] as const;
export type Priority = (typeof PRIORITIES)[number];

/** Why an episode pages nobody for now. */
export type HoldReason = 'shadow' | 'shelved' | 'maintenance' | 'grouped' | 'flood' | 'weather';

/** Why an alarm was raised. */
export interface Evidence {
  /** The kind of fault, and whether the `sensor` or the `process` is at fault, where the detector can tell. */
  readonly fault?: string;
  readonly origin?: string;
  /** When the fault had begun, where that is before the alarm, as with a flat line. */
  readonly began?: string;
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
  readonly asset?: string;
  readonly held?: HoldReason;
  /** The alarm that speaks for this held one. */
  readonly group?: string;
  /** On an operator's action: who, why, and for a shelf or maintenance its end. */
  readonly by?: string;
  readonly reason?: string;
  readonly until?: string;
  /** When the episode began, on an event that comes later. */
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
  readonly asset?: string;
  readonly since: string;
  readonly message: string;
  readonly held?: HoldReason;
  readonly group?: string;
  readonly acknowledged?: { readonly by: string; readonly time: string };
}

/** One line for a person, without the time. */
export function describeEvent({ seq, type, priority, monitor, message, held }: Event): string {
  const traits = [priority, held].filter(Boolean).join(', ');
  return `#${seq} ${type}${monitor ? ` ${monitor}` : ''}${traits ? ` (${traits})` : ''}: ${message}`;
}
