import { z } from 'zod';
import { VALUE_TYPES } from '../../../drivers/modbus/value-codec.ts';
import { CHECKSUMS } from '../../../drivers/serial/checksum.ts';
import { LONGEST_LINE } from '../../../drivers/serial/lines.ts';
import { choice } from '../../../foundation/choice.ts';
import { duration, HOUR } from '../../../foundation/duration.ts';
import { rtuBusSchema } from '../modbus/bus-schema.ts';
import { pointSchema as modbusPointSchema } from '../modbus/point-schema.ts';

const { path, baud, parity, stopBits } = rtuBusSchema.shape;
const { order, invert, scale, offset, invalid } = modbusPointSchema.shape;

export const lineKeys = {
  path,
  baud,
  parity,
  stopBits,
  dataBits: z
    .int()
    .pipe(z.literal([7, 8]))
    .default(8)
    .describe('The data bits of each character.'),
};

export const numberKeys = { scale, offset, invalid };

export const conditions = z.record(
  z.string(),
  z.preprocess(
    (typed) => [typed].flat().map((text) => (typeof text === 'number' ? String(text) : text)),
    z.array(z.string()).min(1).max(64),
  ),
);

// YAML reads 0x0055 and 55 alike as numbers, which would lose their width and their base.
const characters = z
  .string({ error: 'must be in quotes, such as "R\\r" or, for binary frames, "AA 55"' })
  .min(1)
  .max(256);

export const busSchema = z.strictObject({
  type: choice(['serial']).describe('Instruments that send text lines, NMEA 0183 sentences or binary frames.'),
  ...lineKeys,
});

export const deviceSchema = z.strictObject({
  format: choice(['text', 'nmea', 'binary']).default('text').describe('What the device sends.'),
  timeout: duration(1, HOUR)
    .prefault('3s')
    .describe('How long a poll waits for a message, and how old a streamed one may be.'),
  request: characters
    .optional()
    .describe('What to send at each poll, with its line end; hex bytes for binary. Left out if the device streams.'),
  start: characters.optional().describe('What each line starts with, before its fields; hex bytes for binary.'),
  end: characters.optional().describe('Text: what follows the fields, before any checksum and the line end.'),
  checksum: choice(CHECKSUMS)
    .optional()
    .describe(
      'The checksum that ends a line, in hex digits, or a binary frame. For NMEA, none accepts sentences that lack one.',
    ),
  checksumFrom: z
    .int()
    .min(0)
    .optional()
    .describe(
      'The first byte that the checksum covers, from 0. If left out, 0 for binary, and the first after "start" for text.',
    ),
  delimiter: characters
    .optional()
    .describe('Text: what separates the fields; a comma if left out. A space stands for any run of blanks.'),
  fields: z
    .int()
    .min(1)
    .max(LONGEST_LINE)
    .optional()
    .describe('Text: how many fields a line has, if more than the highest that is used.'),
  pattern: z
    .string()
    .min(1)
    .max(500)
    .optional()
    .describe('Text: a regular expression for the whole line, whose named groups are the fields.'),
  expect: conditions.optional().describe('Text: by field, what it must hold for any value of the line to be valid.'),
  length: z
    .int()
    .min(2)
    .max(LONGEST_LINE)
    .optional()
    .describe('Binary: the bytes in a frame, with its start and checksum.'),
});

export const pointSchema = z.strictObject({
  field: z
    .union([z.int().min(1), z.string().min(1)], { error: 'must be a number from 1, or the name of a group' })
    .optional()
    .describe('Text and NMEA: the number of the field, from 1, or the name of a group in the pattern.'),
  sentence: z
    .string()
    .trim()
    .toUpperCase()
    .regex(/^\$?[A-Z0-9]{3,10}$/, 'must be a sentence such as MWV')
    .optional()
    .describe('NMEA: the sentence, such as MWV from any talker, or WIMWV from one.'),
  where: conditions.optional().describe('Text and NMEA: by field, what it holds in the lines that carry this point.'),
  expect: conditions
    .optional()
    .describe('Text and NMEA: by field, the status or unit letter without which the value is invalid.'),
  byte: z.int().min(0).optional().describe('Binary: where the value starts; the first start byte is 0.'),
  type: choice(['int8', 'uint8', ...VALUE_TYPES])
    .optional()
    .describe('Binary: how the bytes hold the number.'),
  order,
  bit: z.int().min(0).max(15).optional().describe('Binary: reads one bit as 0 or 1; bit 0 is the least significant.'),
  invert,
  ...numberKeys,
});

export type SerialBus = z.output<typeof busSchema>;
export type SerialKeys = z.output<typeof deviceSchema>;
export type SerialPointKeys = z.output<typeof pointSchema>;
