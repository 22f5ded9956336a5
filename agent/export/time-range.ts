import { DAY, parseDuration } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import type { TimeRange } from '../store/readings/stored-frame.ts';

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/;

export function readTime(option: 'from' | 'to' | 'since', typed: string, now: number): number {
  const ago = parseDuration(typed.replace(/^-/, ''));
  if (ago !== undefined) return now - ago;
  const [, date, clock, zone = 'Z'] = ISO_TIME.exec(typed.trim().toUpperCase()) ?? [];
  const time = Date.parse(`${date}T${clock ?? '00:00'}${zone}`);
  // Date.parse takes 30 February for 2 March.
  if (Number.isNaN(time) || !new Date(date).toISOString().startsWith(date)) {
    throw new InputError(
      `--${option} "${typed}" is not a time. Write 2027-01-02T09:00:00Z, 2027-01-02, or 24h for that long ago.`,
    );
  }
  return option === 'to' && !clock ? time + DAY - 1 : time;
}

/** A time without a zone is UTC, like every time that Picket prints. */
export function readTimeRange(typed: { readonly from?: string; readonly to?: string }, now: number): TimeRange {
  const from = typed.from === undefined ? Number.MIN_SAFE_INTEGER : readTime('from', typed.from, now);
  const to = typed.to === undefined ? Number.MAX_SAFE_INTEGER : readTime('to', typed.to, now);
  if (from > to) throw new InputError(`--from ${typed.from} is later than --to ${typed.to}. Swap them.`);
  return { from, to };
}
