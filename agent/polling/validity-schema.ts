import { z } from 'zod';
import type { PointInfo } from '../../drivers/frame.ts';
import type { Checks } from '../../drivers/validity/checked-instrument.ts';
import type { Condition } from '../../drivers/validity/conditions.ts';
import type { Heartbeat } from '../../drivers/validity/heartbeat.ts';
import { duration, formatDuration, type Milliseconds } from '../../foundation/duration.ts';
import { suggest } from '../../foundation/suggestion.ts';
import type { Reject } from './driver.ts';

const STATE_VALUE = /^(-?\d+|0x[\da-f]+|true|false)$/i;
const TRUTH_VALUES: Readonly<Record<string, number>> = { false: 0, true: 1 };

const stateValue = (key: string): number => TRUTH_VALUES[key.toLowerCase()] ?? Number(key);
const oneOrMore = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> =>
  z.preprocess((typed) => (typed === undefined || Array.isArray(typed) ? typed : [typed]), z.array(item).min(1));

export const statesSchema = z
  .record(
    z.string().regex(STATE_VALUE, 'must be a whole number. The value comes first, as in { 0: stopped }'),
    z.string().trim().min(1).max(64),
  )
  .transform((states) => Object.fromEntries(Object.entries(states).map(([key, name]) => [stateValue(key), name])));

const conditionSchema = z.strictObject({
  point: z.string().describe('The point to test, such as a status register.'),
  bit: z.int().min(0).max(31).optional().describe('Tests only this bit, as 0 or 1.'),
  mask: z.int().min(1).max(0xffff_ffff).optional().describe('Tests only these bits, left in their places.'),
  is: oneOrMore(z.union([z.number(), z.boolean(), z.string()])).describe('The allowed values or state names.'),
});

export const validIfSchema = oneOrMore(conditionSchema);

export const heartbeatSchema = z.strictObject({
  point: z.string().describe('The name of that point.'),
  within: duration(1).describe("If it does not change for this long, the device's other points are stale."),
});

type TypedCondition = z.output<typeof conditionSchema>;

interface TypedDevice {
  readonly every: Milliseconds;
  readonly heartbeat?: z.output<typeof heartbeatSchema>;
  readonly pointNames: readonly string[];
  readonly reject: Reject;
}

interface TypedPoint {
  readonly keys: PointInfo & { readonly validIf?: readonly TypedCondition[] };
  readonly reject: Reject;
}

/** Undefined for a device that has none. `points` lacks those with mistakes, and the result is then not used. */
export function buildChecks(device: TypedDevice, points: readonly TypedPoint[]): Checks | undefined {
  const indexes = new Map(points.map(({ keys }, index) => [keys.name, index]));
  const conditions = points.flatMap(({ keys, reject }, point) =>
    (keys.validIf ?? []).flatMap((typed, at): Condition | [] => {
      const rejectHere = (message: string): void => reject(['validIf', at], message);
      const witness = indexes.get(typed.point);
      if (witness !== undefined) return { point, witness, ...testOf(typed, points[witness].keys, rejectHere) };
      if (!device.pointNames.includes(typed.point)) {
        rejectHere(`depends on "${typed.point}", which its device lacks. ${suggest(typed.point, device.pointNames)}`);
      }
      return [];
    }),
  );
  const heartbeat = heartbeatOf(device);
  return conditions.length > 0 || heartbeat ? { conditions, heartbeat } : undefined;
}

function testOf(
  { bit, mask, is }: TypedCondition,
  { name, states = {} }: PointInfo,
  reject: (message: string) => void,
): Pick<Condition, 'mask' | 'allowed'> {
  const allowed = is.flatMap((typed) => {
    if (typeof typed !== 'string') return Number(typed);
    const values = Object.keys(states).filter((value) => states[value].toLowerCase() === typed.toLowerCase());
    if (values.length > 0) return values.map(Number);
    if (STATE_VALUE.test(typed)) return stateValue(typed);
    reject(
      `needs "${name}" to be "${typed}", which is not one of its states. ${suggest(typed, Object.values(states))}`,
    );
    return [];
  });
  if (bit !== undefined) {
    if (mask !== undefined) reject('has a condition with both "bit" and "mask". Remove one.');
    if (allowed.some((value) => value !== 0 && value !== 1))
      reject(`tests a bit of "${name}", so "is" must be 0 or 1.`);
    return { mask: 2 ** bit, allowed: allowed.map((value) => value * 2 ** bit) };
  }
  const impossible = mask === undefined ? undefined : allowed.find((value) => (value & mask) >>> 0 !== value);
  if (impossible !== undefined) reject(`allows ${impossible}, which has bits outside its mask and so can never match.`);
  return { mask, allowed };
}

function heartbeatOf({ heartbeat, every, pointNames, reject }: TypedDevice): Heartbeat | undefined {
  if (!heartbeat) return undefined;
  const { point: name, within } = heartbeat;
  const index = pointNames.indexOf(name);
  if (index < 0) {
    reject(['heartbeat', 'point'], `has no point "${name}" for its heartbeat. ${suggest(name, pointNames)}`);
  }
  if (within < 2 * every) {
    const advice = `Make "within" at least ${formatDuration(2 * every)}, or poll more often.`;
    reject(['heartbeat', 'within'], `needs two polls to see its heartbeat change. ${advice}`);
  }
  return { name, index, within };
}
