import { z } from 'zod';
import { choice } from '../../../foundation/choice.ts';

export const tcpBusSchema = z.strictObject({
  type: choice(['modbus-tcp']).describe('Modbus TCP, over one connection that the devices of the bus share.'),
  host: z
    .string()
    .trim()
    .refine(
      (host) => z.hostname().safeParse(host.replaceAll('_', '-')).success || z.ipv6().safeParse(host).success,
      'must be an IP address or a host name alone, such as 192.168.1.20; the port has its own key',
    )
    .describe('The IP address or host name of the device or Modbus gateway.'),
  port: z.int().min(1).max(65_535).default(502).describe('The TCP port.'),
});

export const rtuBusSchema = z.strictObject({
  type: choice(['modbus-rtu']).describe('Modbus RTU on a serial line, with eight data bits.'),
  path: z.string().min(1).describe('The serial port. A name under /dev/serial/by-id survives replugging.'),
  baud: z.int().min(50).max(4_000_000).default(9600).describe('The speed of the line, in bits a second.'),
  parity: choice(['none', 'even', 'odd']).default('none').describe('The parity bit of each character.'),
  stopBits: z
    .int()
    .pipe(z.literal([1, 2]))
    .default(1)
    .describe('The stop bits of each character.'),
});

export const asciiBusSchema = rtuBusSchema.extend({
  type: choice(['modbus-ascii']).describe('Modbus ASCII on a serial line.'),
  dataBits: z
    .int()
    .pipe(z.literal([7, 8]))
    .default(8)
    .describe('The data bits of each character. Many ASCII devices use 7, with even parity.'),
});

export const rtuOverTcpBusSchema = tcpBusSchema.extend({
  type: choice(['modbus-rtu-over-tcp']).describe('Modbus RTU frames through a transparent serial device server.'),
});

/** By the value of `type`. */
export const BUS_SCHEMAS = {
  'modbus-tcp': tcpBusSchema,
  'modbus-rtu': rtuBusSchema,
  'modbus-ascii': asciiBusSchema,
  'modbus-rtu-over-tcp': rtuOverTcpBusSchema,
} as const;

export type BusType = keyof typeof BUS_SCHEMAS;
export type BusSettings = z.output<(typeof BUS_SCHEMAS)[BusType]>;
