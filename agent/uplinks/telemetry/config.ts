import { z } from 'zod';
import { DAY, duration, HOUR, type Milliseconds, parseDuration, SECOND } from '../../../foundation/duration.ts';

const OFF = ['off', 'false', 'no', 'none'];

const rawOrInterval = z
  .unknown()
  .transform((typed, context): 'raw' | Milliseconds | undefined => {
    const text = String(typed).trim().toLowerCase();
    if (text === 'raw') return text;
    if (OFF.includes(text)) return undefined;
    const interval = parseDuration(text) ?? 0;
    if (interval >= SECOND && interval <= DAY) return interval;
    const message = 'must be raw, off, or an interval between 1s and 1d, such as 15m';
    context.issues.push({ code: 'custom', message, input: typed });
    return z.NEVER;
  })
  .meta({ typeName: '`raw`, `off` or duration' });

export const telemetryShape = {
  telemetry: rawOrInterval
    .optional()
    .describe("Adds readings: `raw` for all of them, or an interval such as `15m` for each point's min, mean and max."),
  batch: duration(100, HOUR)
    .prefault('10s')
    .describe(
      'How long raw readings are gathered before they are sent, unless they fill a message sooner. Longer costs fewer bytes.',
    ),
};

export interface TelemetrySettings {
  readonly telemetry?: 'raw' | Milliseconds;
  readonly batch: Milliseconds;
}
