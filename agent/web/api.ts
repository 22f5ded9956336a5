// What the JSON API answers. The page imports these types too.
import type { Event, Evidence, HoldReason, Priority } from '../alarms/event.ts';
import type { Trace } from '../charts/chart-data.ts';

export interface Episode {
  readonly alarm: string;
  readonly monitor: string;
  readonly priority: Priority;
  readonly message: string;
  readonly raised: string;
  /** Absent while it stands. */
  readonly cleared?: string;
  readonly held?: HoldReason;
  readonly acknowledged?: { readonly by: string; readonly time: string };
  /** Points, the most suspect first. */
  readonly blame: readonly string[];
}

export interface AlarmList {
  readonly alarms: readonly Episode[];
  /** Give this as `before` for the older ones. Absent at the end. */
  readonly next?: number;
}

export interface EventList {
  readonly events: readonly Event[];
  /** Give this as `after` for the newer ones. */
  readonly next: number;
}

/** Where a point usually lay while nothing was wrong. */
export interface Normal {
  readonly low: number;
  readonly typical: number;
  readonly high: number;
  /** The stretch of readings that this comes from. */
  readonly from: string;
  readonly to: string;
}

export interface AlarmDetail extends Episode {
  readonly events: readonly Event[];
  readonly evidence?: Evidence;
  /** The monitor's points, the most suspect first. */
  readonly inputs: readonly string[];
  /** The scores around the alarm, as the monitor gave them. Absent for a rule. */
  readonly score?: { readonly trace: Trace; readonly threshold: number };
  /** A rule's limits, in its input's unit. */
  readonly limits?: { readonly above?: number; readonly below?: number };
  readonly normal: Readonly<Record<string, Normal>>;
  /** Whether it makes sense to mark it as normal, or to relearn. */
  readonly learns: boolean;
}

export interface Series {
  readonly from: string;
  readonly to: string;
  /** `thinned`: only the least and greatest value of each stretch. */
  readonly points: readonly {
    readonly point: string;
    readonly unit?: string;
    readonly trace: Trace;
    readonly thinned: boolean;
  }[];
  readonly alarms: readonly Episode[];
}

export interface DemoPanel {
  readonly title: string;
  readonly faults: readonly { readonly id: string; readonly label: string; readonly active: boolean }[];
  readonly linkUp: boolean;
}

export type DemoRequest = { readonly fault: string } | { readonly repair: true } | { readonly link: boolean };
