import type { QualityName } from '../../drivers/frame.ts';
import type { StandingAlarm } from '../alarms/event.ts';
import type { Silence } from '../alarms/silences.ts';
import type { MonitorHealth } from '../monitors/monitors.ts';
import type { DeviceHealth } from '../polling/polling.ts';
import type { Losses } from '../store/readings/losses.ts';
import type { UplinkHealth } from '../uplinks/uplink.ts';

export interface UplinkStatus extends UplinkHealth {
  readonly name: string;
  /** As in the config, such as `mqtt`. */
  readonly type?: string;
  /** Events not yet acknowledged. */
  readonly backlog: number;
}

export interface PointStatus {
  readonly point: string;
  readonly value: number | null;
  readonly unit?: string;
  /** The value's name, where the point has `states`. */
  readonly state?: string;
  readonly quality: QualityName;
  readonly time: string;
}

/** What `picket status --json` prints. */
export interface Status {
  readonly gateway: string;
  readonly version: string;
  readonly running: boolean;
  /** False once polling has hung. */
  readonly isPolling?: boolean;
  readonly time: string;
  readonly started?: string;
  readonly clock?: 'synchronised' | 'unsynchronised';
  readonly journal?: string;
  readonly seq: number;
  readonly alarms: readonly StandingAlarm[];
  /** Episodes that page nobody for now. */
  readonly held: readonly StandingAlarm[];
  readonly silences: readonly (Omit<Silence, 'from' | 'to'> & { readonly from: string; readonly to: string })[];
  readonly devices: readonly DeviceHealth[];
  /** The latest reading of each point. */
  readonly points: readonly PointStatus[];
  readonly monitors: readonly MonitorHealth[];
  readonly uplinks: readonly UplinkStatus[];
  readonly modbusServer?: { readonly problem?: string };
  /** `url` is absent while the page cannot be served. */
  readonly web?: { readonly url?: string; readonly problem?: string };
  readonly demo?: true;
  readonly store: {
    readonly bytes: number;
    /** The most that it may take. The oldest readings then give way, so a store at its limit is no fault. */
    readonly limit?: number;
    /** Bytes free on its disk. */
    readonly free?: number;
    readonly dropped?: Losses;
    readonly problem?: string;
  };
}
