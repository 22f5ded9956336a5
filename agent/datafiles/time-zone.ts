import { DAY, type Milliseconds } from '../../foundation/duration.ts';
import { InputError } from '../../foundation/errors.ts';
import { quoted } from './sheet.ts';
import { spellOffset } from './time-spelling.ts';

/**
 * The instants at which a zone's clocks show `wall` (a clock reading taken as UTC), earliest first:
 * none in the hour skipped in spring, two in the hour repeated in autumn.
 */
export type Zone = (wall: number) => number[];

export function openZone(name: string): Zone {
  const fixed = spellOffset(name.trim());
  if (fixed !== undefined) return (wall) => [wall - fixed];
  const offsetAt = offsetsOf(name.trim());
  // Intl is slow, so it is asked about single times only within a day of a change.
  const dailyOffsets = new Map<number, Milliseconds>();
  const offsetOnDay = (day: number): Milliseconds => {
    const offset = dailyOffsets.get(day) ?? offsetAt(day * DAY);
    dailyOffsets.set(day, offset);
    return offset;
  };
  return (wall) => {
    const day = Math.floor(wall / DAY);
    const before = offsetOnDay(day - 1);
    const after = offsetOnDay(day + 2);
    if (before === after) return [wall - before];
    return [before, after].filter((offset) => offsetAt(wall - offset) === offset).map((offset) => wall - offset);
  };
}

function offsetsOf(timeZone: string): (instant: number) => Milliseconds {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    throw new InputError(
      `--timezone ${quoted(timeZone)} is not known. Give a name such as Europe/Oslo, or an offset such as +01:00.`,
    );
  }
  // Offsets change on a whole minute, so fast data asks once a minute.
  let latest = [{ minute: Number.NaN, offset: 0 }];
  return (instant) => {
    const minute = Math.floor(instant / 60_000);
    const known = latest.find((entry) => entry.minute === minute);
    if (known) return known.offset;
    const offset = spellOffset(/GMT(?:[+-]\d\d:\d\d)?/.exec(format.format(instant))?.[0] ?? '') ?? 0;
    latest = [{ minute, offset }, latest[0]];
    return offset;
  };
}
