import type { Log } from '../../foundation/log.ts';
import type { StandingAlarm } from '../alarms/event.ts';
import type { Cancel, Clock } from '../clock.ts';
import type { PointAddress } from '../polling/point-catalog.ts';
import type { Condition } from '../remote/condition.ts';
import type { RequestHandlers } from '../remote/requests.ts';
import type { PointStatus } from '../status/status.ts';
import type { StoredFrame } from '../store/readings/stored-frame.ts';
import type { StateKeeper } from '../store/saved-states.ts';
import type { UpdateSite } from '../updates/site.ts';
import type { Usage } from './meter.ts';

/** An event as the journal holds it: `body` is the JSON that goes on the wire. */
export interface JournalEntry {
  readonly seq: number;
  readonly body: string;
}

/** One uplink's view of the journal. */
export interface EventQueue {
  /** The last event that the far end has acknowledged, with none missing before it. */
  delivered(): number;
  /** Up to `limit` events after `seq`, in order. Only events that are synced to disk appear. */
  after(seq: number, limit: number): JournalEntry[];
  /** Moves the cursor. Cheap: it is saved with the next commit. */
  acknowledge(seq: number): void;
  /** Calls back when more events have become available. */
  watch(listener: () => void): Cancel;
}

/** One uplink's view of the stored readings. A new one starts at the present. */
export interface ReadingQueue {
  /** The last frame that the far end has, with none missing before it that is still stored. */
  delivered(): number;
  /** Up to `limit` committed frames after `seq`, in order. May give fewer although more follow; none means the end. */
  after(seq: number, limit: number): StoredFrame[];
  /** The newest committed frame. */
  newest(): number;
  /** Moves the cursor. Cheap: it is saved with a later commit. */
  acknowledge(seq: number): void;
  /** Calls back after each commit that adds frames. */
  watch(listener: () => void): Cancel;
}

/** What the gateway says of itself right now. */
export interface Presence {
  readonly gateway: string;
  readonly version: string;
  readonly time: string;
  readonly journal: string;
  /** The journal's newest event. */
  readonly seq: number;
  readonly alarms: readonly StandingAlarm[];
}

/** Where an arriving release goes, and who hears of it. */
export interface UpdateReceiver {
  readonly site: UpdateSite;
  /** Journals an event of this type. */
  report(type: string, message: string): void;
}

export interface Remote {
  /** What the status says over this uplink, beyond the presence. */
  condition(uplink: string): Condition;
  readonly handlers: RequestHandlers;
}

export interface UplinkParts {
  readonly gateway: string;
  /** `newest` is the place in the queue of the presence's `seq`. The two differ once a journal has changed its id. */
  readonly events: EventQueue & { newest(): number };
  /** Opens this uplink's cursor in the readings. Call it only if the uplink sends them. */
  readonly readings: () => ReadingQueue;
  /** Every point of the present configuration. */
  readonly points: readonly PointAddress[];
  /** The latest reading of each point. */
  readonly latest: () => readonly PointStatus[];
  /** The names of the configured monitors. */
  readonly monitors: readonly string[];
  readonly states: StateKeeper;
  readonly clock: Clock;
  readonly presence: () => Presence;
  readonly log: Log;
  /** Absent when updates are off. */
  readonly updates?: UpdateReceiver;
  /** What an uplink needs to be one of a fleet. */
  readonly remote?: Remote;
}

export interface UplinkHealth {
  readonly connected: boolean;
  /** Why events are not leaving, if they are not. Holds no secret. */
  readonly problem?: string;
  readonly usage?: Usage;
  /** Only for an uplink that sends readings. */
  readonly telemetry?: TelemetryHealth;
}

export interface TelemetryHealth {
  /** Frames that the far end does not have yet. */
  readonly backlog: number;
  /** Why readings are not leaving although the link is up, if they are not. */
  readonly problem?: string;
}

export interface Uplink {
  health(): UplinkHealth;
  /** Resolves within about two seconds, whatever the link does. */
  stop(): Promise<void>;
}
