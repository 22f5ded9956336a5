import { isIP } from 'node:net';
import { z } from 'zod';
import { ADDRESS_COUNT } from '../../drivers/modbus/request.ts';
import { BYTE_ORDERS } from '../../drivers/modbus/value-codec.ts';
import { choice } from '../../foundation/choice.ts';
import { DAY, duration } from '../../foundation/duration.ts';
import { PRIORITIES } from '../alarms/event.ts';
import { SERVED_TYPES } from './encoding.ts';

const listenAddress = z.string().transform((text, context) => {
  const [, typedHost = '', digits] = /^\[?(.*?)\]?:(\d+)$/.exec(text.trim()) ?? [];
  const host = typedHost.toLowerCase() === 'localhost' ? '127.0.0.1' : typedHost;
  const port = Number(digits);
  if (isIP(host) && port >= 1 && port <= 65_535) return { host, port };
  const message = "must be one of this gateway's addresses and a port, such as 192.168.1.20:502. 0.0.0.0 means all";
  context.issues.push({ code: 'custom', message, input: text });
  return z.NEVER;
});

const bit = z.strictObject({
  address: z
    .int()
    .min(0)
    .max(ADDRESS_COUNT - 1)
    .describe('The address on the wire, counted from 0.'),
  alarm: z.string().optional().describe("Serves 1 while this monitor's alarm stands."),
  silent: z.string().optional().describe('Serves 1 while the alarm that this device is silent stands.'),
  priority: choice(PRIORITIES).optional().describe('Serves 1 while any alarm of at least this priority stands.'),
});

const register = bit.extend({
  score: z.string().optional().describe("Serves this monitor's latest score."),
  point: z.string().optional().describe('Serves the latest reading of this `device.point`.'),
  heartbeat: z.literal(true).optional().describe('Serves a count that rises while polling runs, and wraps at 65536.'),
  type: choice(SERVED_TYPES).optional().describe('How a score or a point is encoded. By default `float32`.'),
  multiply: z.number().positive().optional().describe('Multiplies a score or a point first: 100 keeps two decimals.'),
});

export const modbusServerSchema = z.strictObject({
  listen: listenAddress.describe('The address and port to serve on. Whoever can reach it can read every value.'),
  order: choice(BYTE_ORDERS).default('ABCD').describe('The byte order of values that span several registers.'),
  bits: z.array(bit).default([]).describe('What is served as coils, and alike as discrete inputs.'),
  registers: z.array(register).default([]).describe('What is served as holding, and alike as input, registers.'),
  maxConnections: z.int().min(1).max(64).default(8).describe('One more client than this displaces the idlest.'),
  idleTimeout: duration(100, DAY).prefault('5m').describe('A connection with no request for this long is closed.'),
});

export type Entry = z.output<typeof register>;
