import { DAY, MINUTE, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import type { Verdict } from './host.ts';

const EARLIEST_PLAUSIBLE = Date.UTC(2026, 0, 1);
const WELL_BEFORE: Milliseconds = DAY;
const LARGE_STEP: Milliseconds = MINUTE;
/** A longer leap from a plausible time is likelier a mistake than a correction. */
const LONGEST_LEAP: Milliseconds = 365 * DAY;
/** A poor crystal gains or loses this share of the time that passes. */
const DRIFT = 100e-6;

/** Confirmed by the system, trusted for want of a reason to doubt, or doubted and so marked. */
export type Trust = 'confirmed' | 'trusted' | 'doubted';

/** A position in one boot: the uptime, and the last frame and event by then. */
export interface Position {
  readonly uptime: Milliseconds;
  readonly frame: number;
  readonly event?: number;
  /** That event's position in the journal. Unlike its number, this does not start again with a new journal id. */
  readonly eventPosition?: number;
}

/** A part of one boot in which the clock was not stepped and was trusted alike. */
export interface Stretch {
  readonly start: Position;
  /** The clock's time less the uptime. */
  readonly bootTime: number;
  /** What has been added to the times of its frames. */
  correction: Milliseconds;
  trust: Trust;
}

export interface ClockView {
  readonly bootTime: number;
  readonly uptime: Milliseconds;
  /** `awaited` until the system has answered. */
  readonly verdict: Verdict | 'awaited';
  /** The time last confirmed, in any boot. Each confirmation replaces it, so a wrong one does not outlast the next. */
  readonly lastConfirmed: number;
}

export const isSameTime = (one: number, other: number): boolean => Math.abs(one - other) <= SECOND;

export function trustOf({ bootTime, uptime, verdict, lastConfirmed }: ClockView, boot: readonly Stretch[]): Trust {
  const now = bootTime + uptime;
  if (now < EARLIEST_PLAUSIBLE) return 'doubted';
  if (verdict === 'synchronised') return 'confirmed';
  // A clock that was right stays right until it is stepped, though the time server is long out of reach.
  const confirmed = boot.findLast(({ trust }) => trust === 'confirmed');
  if (confirmed) return isSameTime(confirmed.bootTime + confirmed.correction, bootTime) ? 'confirmed' : 'doubted';
  if (verdict !== 'unknown' || now < lastConfirmed - WELL_BEFORE) return 'doubted';
  const trusted = boot.findLast(({ trust }) => trust === 'trusted');
  return trusted && bootTime - trusted.bootTime - trusted.correction > LONGEST_LEAP ? 'doubted' : 'trusted';
}

/** What to add to an earlier stretch's times, now that the last is believed. Undefined leaves the stretch alone. */
export function offsetFor(stretch: Stretch, boot: readonly Stretch[]): Milliseconds | undefined {
  if (stretch.trust === 'confirmed') return undefined;
  const latest = boot[boot.length - 1];
  const difference = latest.bootTime - stretch.bootTime - stretch.correction;
  // What drift can explain grew slowly, and adding it would spoil the early readings.
  const isDrift = Math.abs(difference) <= Math.max(SECOND, DRIFT * (latest.start.uptime - stretch.start.uptime));
  const offset = isDrift ? 0 : difference;
  if (stretch.trust === 'doubted' || latest.trust === 'confirmed') return offset;

  const beforeStep = boot.slice(0, boot.findLastIndex(({ bootTime }) => !isSameTime(bootTime, latest.bootTime)) + 1);
  const hasComeBack = beforeStep.some((earlier) => isSameTime(earlier.bootTime, latest.bootTime));
  // A gateway with no battery boots at its last saved time. A time that was set since has no such reason to be behind.
  const isFirstSetting = beforeStep.every((other) => isSameTime(other.bootTime, stretch.bootTime));
  return offset !== 0 && (hasComeBack || (isFirstSetting && offset >= LARGE_STEP)) ? offset : undefined;
}
