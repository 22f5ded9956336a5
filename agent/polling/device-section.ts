import { z } from 'zod';
import type { PointInfo } from '../../drivers/frame.ts';
import type { Checks } from '../../drivers/validity/checked-instrument.ts';
import { DAY, duration, formatDuration, type Milliseconds, SECOND } from '../../foundation/duration.ts';
import type { ConfigSource, Path } from '../config/source.ts';
import type { BusConfig } from './bus-section.ts';
import type { DeviceKeys, DeviceOf, Driver, Reject } from './driver.ts';
import { doubtAddress } from './modbus/point-schema.ts';
import { buildChecks, heartbeatSchema, statesSchema, validIfSchema } from './validity-schema.ts';

/** Also holds the keys of its driver's schemas. */
export interface DeviceConfig extends DeviceOf<DeviceKeys, PointInfo> {
  readonly bus: string;
  readonly silentAfter: Milliseconds | false;
  readonly checks?: Checks;
}

const LEAST_DEFAULT_SILENCE: Milliseconds = 10 * SECOND;

export const deviceSchema = z.strictObject({
  bus: z.string().describe('The name of the bus that the device is on.'),
  profile: z
    .string()
    .optional()
    .describe('A shipped profile, by name, or the path of your own. Its keys apply where the device has none.'),
  only: z.array(z.string()).optional().describe("The profile's points to read; all of them if left out."),
  every: duration(1, DAY).prefault('1s').describe('How often the device is polled.'),
  silentAfter: z
    .union([z.literal(false), duration(1)], { error: 'must be a duration with its unit, such as 5m, or false' })
    .optional()
    .describe(
      'How long the device may be silent before an alarm is raised, or false for no alarm. ' +
        'If left out, three polls and a timeout, and at least 10 s.',
    ),
  heartbeat: heartbeatSchema.optional().describe('A point that keeps changing while the device works.'),
  // Points are read one by one, so that a mistake in one hides none in another.
  points: z.unknown().optional().describe('The values to read, by name.'),
});

export const pointSchema = z.strictObject({
  unit: z.string().max(40).optional().describe('The unit of the scaled value, for messages and exports.'),
  states: statesSchema.optional().describe('Names for its values, such as { 0: stopped, 1: running }.'),
  wrapsAt: z
    .number()
    .positive()
    .optional()
    .describe(
      'How much a counter loses when it rolls over, after scaling. A Modbus integer has the range of its type.',
    ),
  validIf: validIfSchema.optional().describe('Conditions on points of the device, without which this one is invalid.'),
});

interface Schemas {
  readonly device: z.ZodType<z.output<typeof deviceSchema> & DeviceKeys>;
  readonly point: z.ZodType<z.output<typeof pointSchema>>;
}

const joinedSchemas = new Map<Driver, Schemas>();

function schemasOf(driver: Driver): Schemas {
  const schemas = joinedSchemas.get(driver) ?? {
    device: deviceSchema.extend(driver.deviceSchema.shape) as unknown as Schemas['device'],
    point: pointSchema.extend(driver.pointSchema.shape) as Schemas['point'],
  };
  joinedSchemas.set(driver, schemas);
  return schemas;
}

export interface DevicePlace {
  readonly name: string;
  readonly pointNames: readonly string[];
  readonly driver: Driver;
  /** Absent when the bus has mistakes of its own. */
  readonly bus?: BusConfig;
}

/** The device, or undefined once its mistakes are recorded. */
export function readDevice(
  source: ConfigSource,
  { name, pointNames, driver, bus }: DevicePlace,
): DeviceConfig | undefined {
  let isSound = pointNames.length > 0;
  const rejecter =
    (path: Path, subject: string): Reject =>
    (key, message) => {
      isSound = false;
      source.reject(path.concat(key), `${subject} ${message}`);
    };
  const path = ['devices', name];
  const schemas = schemasOf(driver);
  const keys = source.read(path, schemas.device);
  const typedPoints = pointNames.flatMap((point) => {
    const pointPath = [...path, 'points', point];
    const typed = source.read(pointPath, schemas.point);
    if (!typed) return [];
    const subject = `point "${name}.${point}"`;
    const doubt = doubtAddress(typed);
    if (doubt) source.warn([...pointPath, 'address'], `${subject} ${doubt}`);
    return { keys: { ...typed, name: point }, reject: rejecter(pointPath, subject) };
  });
  const points = typedPoints.map(({ keys, reject }) => ({
    states: keys.states,
    wrapsAt: keys.wrapsAt,
    ...driver.buildPoint(keys, reject),
  }));
  if (!keys) return undefined;

  const reject = rejecter(path, `device "${name}"`);
  const silentAfter = keys.silentAfter ?? Math.max(LEAST_DEFAULT_SILENCE, 3 * keys.every + keys.timeout);
  if (silentAfter !== false && silentAfter <= keys.every) {
    reject(
      'silentAfter',
      `would count as silent between polls. Make "silentAfter" longer than ${formatDuration(keys.every)}.`,
    );
  }
  const checks = buildChecks({ ...keys, pointNames, reject }, typedPoints);
  const device = { ...keys, name, points, silentAfter, checks };
  if (bus) driver.checkDevice(device, bus, reject);
  return isSound && bus && points.length === pointNames.length ? device : undefined;
}
