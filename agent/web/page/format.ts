import type { QualityName } from '../../../drivers/frame.ts';

/** Milliseconds since 1970, or ISO 8601. */
export type Instant = number | string;

const CLOCK = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'long' });
const SPANS = [
  [172_800_000, 86_400_000, 'days'],
  [7_200_000, 3_600_000, 'h'],
  [60_000, 60_000, 'min'],
  [0, 1000, 's'],
] as const;

/** In the browser's zone, which it names: `2 Jan 2027, 13:14:43 CET`. */
export const formatTime = (time: Instant): string => CLOCK.format(new Date(time));

/** How far apart two times are: `5 min`. Empty spans and backward ones are `0 s`. */
export function formatSpan(from: Instant, to: Instant): string {
  const span = Math.max(0, +new Date(to) - +new Date(from));
  const [, length, unit] = SPANS.find(([least]) => span >= least) ?? SPANS[3];
  return `${Math.round(span / length)} ${unit}`;
}

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export const formatBytes = (bytes: number): string =>
  bytes < 1000
    ? counted(bytes, 'byte')
    : `${bytes.toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 3 })}B`
        .replace('BB', 'GB')
        .replace(/.B/, ' $&');

export const alarmLink = (alarm: string): string => `#/alarms/${encodeURIComponent(alarm)}`;
export const trendsLink = (points: readonly string[]): string =>
  `#/trends?${new URLSearchParams({ points: points.join(',') })}`;

/** The reason is the word that `picket status`, the API and exports use. */
export const missingWords = (quality: QualityName): string => `missing: ${quality}`;
