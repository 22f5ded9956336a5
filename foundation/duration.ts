import { z } from 'zod';

export type Milliseconds = number;

export const SECOND: Milliseconds = 1000;
export const MINUTE: Milliseconds = 60 * SECOND;
export const HOUR: Milliseconds = 60 * MINUTE;
export const DAY: Milliseconds = 24 * HOUR;
/** As in "false alarms a month". */
export const MONTH: Milliseconds = 30 * DAY;

const SPELLINGS: readonly (readonly [RegExp, Milliseconds])[] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
  [/^(w|weeks?)$/, 7 * DAY],
];
const TERM = /(\d+(?:\.\d+)?)\s*([a-z]+)\s*/gy;

/** Reads `500ms`, `30 s`, `1.5h` or `1h30m`. A bare number has no unit and is refused, except 0. */
export function parseDuration(text: string): Milliseconds | undefined {
  const typed = text.trim().toLowerCase();
  if (typed === '0') return 0;
  let total = 0;
  let consumed = 0;
  for (const [term, amount, unit] of typed.matchAll(TERM)) {
    const spelling = SPELLINGS.find(([pattern]) => pattern.test(unit));
    if (!spelling) return undefined;
    total += Number(amount) * spelling[1];
    consumed += term.length;
  }
  return consumed > 0 && consumed === typed.length ? Math.round(total) : undefined;
}

/** For people: `500 ms`, `30 s`, `1.5 h`. */
export function formatDuration(span: Milliseconds): string {
  const rounded = (unit: Milliseconds): number => Math.round((span / unit) * 10) / 10;
  if (span < SECOND) return `${Math.round(span)} ms`;
  if (span < 2 * MINUTE && span !== MINUTE) return `${rounded(SECOND)} s`;
  if (span < 2 * HOUR && span !== HOUR) return `${rounded(MINUTE)} min`;
  if (span < 2 * DAY) return `${rounded(HOUR)} h`;
  return `${rounded(DAY)} days`;
}

/** A duration as users type it, read into milliseconds. Give it a default with `.prefault('1s')`. */
export function duration(least: Milliseconds = 0, most: Milliseconds = 3650 * DAY): z.ZodType<Milliseconds, unknown> {
  return z
    .unknown()
    .transform((typed, context) => {
      const span = typeof typed === 'string' || typed === 0 ? parseDuration(String(typed)) : undefined;
      if (span !== undefined && span >= least && span <= most) return span;
      const message =
        span === undefined
          ? 'must be a duration with its unit, such as 500ms, 30s, 15m, 4h or 14d'
          : `must be between ${formatDuration(least)} and ${formatDuration(most)}`;
      context.issues.push({ code: 'custom', message, input: typed });
      return z.NEVER;
    })
    .meta({ typeName: 'duration' });
}
