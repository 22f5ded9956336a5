import { z } from 'zod';
import { serialConnector } from '../../../drivers/ports/serial.ts';
import { SerialLine } from '../../../drivers/serial/line.ts';
import {
  measurementsOf,
  type Sdi12Device,
  type Sdi12Point,
  sdi12Instrument,
} from '../../../drivers/serial/sdi12/instrument.ts';
import { startCommand } from '../../../drivers/serial/sdi12/messages.ts';
import { Recorder } from '../../../drivers/serial/sdi12/recorder.ts';
import { choice } from '../../../foundation/choice.ts';
import { duration, MINUTE, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import type { Driver } from '../driver.ts';
import { checkFields, fieldPoint } from '../serial/layout.ts';
import { conditions, lineKeys, numberKeys } from '../serial/schemas.ts';

const COMMAND_ENDS = { none: '', cr: '\r', lf: '\n', crlf: '\r\n' } as const;
/** Ten bits at 1200 baud, whatever the speed to the adapter. */
const CHARACTER_TIME: Milliseconds = (10 * SECOND) / 1200;
/** A break, and the marking after it. */
const WAKE_TIME: Milliseconds = 12 + CHARACTER_TIME;
const MOST_VALUES_OF_M = 9;

const measurement = z
  .string()
  .trim()
  .toUpperCase()
  .regex(/^[MC][1-9]?$/, 'must be M, M1 to M9, C or C1 to C9; the CRC has its own key');

const busSchema = z.strictObject({
  type: choice(['sdi12']).describe(
    "SDI-12 through an adapter that passes commands on. The line settings are the adapter's.",
  ),
  ...lineKeys,
  commandEnd: choice(['none', 'cr', 'lf', 'crlf'])
    .default('none')
    .describe('What the adapter needs after the "!" of a command.'),
});

const deviceSchema = z.strictObject({
  address: z
    .preprocess((typed) => String(typed), z.string().regex(/^[\da-zA-Z]$/, 'must be one digit or letter'))
    .default('0')
    .describe('The address of the sensor; letter case matters.'),
  measurement: measurement
    .default('M')
    .describe('The measurement: M or M1 to M9, or C or C1 to C9, which free the bus meanwhile.'),
  crc: z.boolean().default(true).describe('Asks for a CRC on the values. Sensors older than SDI-12 1.3 have none.'),
  timeout: duration(1, MINUTE)
    .prefault('1500ms')
    .describe('How long the sensor may take to answer one command, apart from its measuring time.'),
  retries: z
    .int()
    .min(0)
    .max(9)
    .default(3)
    .describe('How many times an unanswered or damaged exchange is tried again.'),
});

const pointSchema = z.strictObject({
  field: z.int().min(1).max(99).describe("The value's place in its measurement, from 1."),
  measurement: measurement.optional().describe("The measurement that gives this value, if not the device's."),
  expect: conditions.optional().describe('By place, what another value must be for this one to be valid.'),
  ...numberKeys,
});

export const sdi12Driver: Driver<
  z.output<typeof busSchema>,
  z.output<typeof deviceSchema>,
  z.output<typeof pointSchema>,
  Sdi12Point
> = {
  busSchemas: { sdi12: busSchema },
  deviceSchema,
  pointSchema,
  buildPoint: (keys) => ({ ...fieldPoint(keys), field: keys.field }),
  checkDevice(device, _bus, reject) {
    checkFields(device, reject);
    for (const { name, field, measurement = device.measurement } of device.points) {
      if (measurement.startsWith('C') || field <= MOST_VALUES_OF_M) continue;
      reject(['points', name, 'field'], `uses ${measurement}, which gives at most nine values. Use "measurement: C".`);
    }
  },
  plan: (_bus, devices) => ({
    requests: new Map(devices.map((device) => [device.name, describe(device)])),
    wireTimes: new Map(devices.map((device) => [device.name, wireTime(device)])),
  }),
  open(bus, options) {
    const line = new SerialLine(serialConnector(bus), options?.trace);
    const recorder = new Recorder(line, COMMAND_ENDS[bus.commandEnd]);
    return { attach: (device) => sdi12Instrument(recorder, device), close: () => line.close() };
  },
};

function describe(device: Sdi12Device): string[] {
  const { address, crc } = device;
  return [...measurementsOf(device).keys()].map(
    (each) => `${startCommand(address, each, crc)} then, once the sensor has measured, ${address}D0! onwards`,
  );
}

/** At least this: only the sensor knows its measuring time, and a value takes a sign and a digit. */
function wireTime(device: Sdi12Device): Milliseconds {
  const framing = '0M!00011\r\n0D0!0\r\n'.length + (device.crc ? 4 : 0);
  let total = 0;
  for (const points of measurementsOf(device).values()) {
    const values = Math.max(...points.map(({ field }) => field));
    total += WAKE_TIME + (framing + 2 * values) * CHARACTER_TIME;
  }
  return total;
}
