import type { Presence } from '../uplinks/uplink.ts';

/** What a gateway tells the office of its releases and its own configuration file. */
export interface ReleaseReport {
  /** The released configuration's version. Absent while the installed file is in use. */
  readonly config?: string;
  readonly models?: Readonly<Record<string, string>>;
  readonly trial?: string;
  readonly staged?: readonly string[];
  /** The latest versions that were rolled back or refused, each with the reason. */
  readonly failed?: Readonly<Record<string, string>>;
  /** Changes when the installed file's settings do. It reveals nothing of them. */
  readonly installedConfig?: string;
  /** The installed file has settings that the office has not accepted. */
  readonly edited?: boolean;
  /** Absent where updates are off. */
  readonly arch?: string;
}

/** The retained `status` message. Gateways that know nothing of fleets send only the `Presence` and `online`. */
export interface SiteReport extends Presence, ReleaseReport {
  readonly online: boolean;
  /** What is wrong other than alarms, a short phrase each. */
  readonly problems?: readonly string[];
  /** What this uplink has yet to deliver. */
  readonly backlog?: { readonly events: number; readonly frames?: number };
  /** Milliseconds between reports while nothing changes. A gateway that sends this also answers requests. */
  readonly heartbeat?: number;
}
