import { z } from 'zod';
import { modbusInstrument, plannedReads } from '../../../drivers/modbus/instrument.ts';
import { ModbusLink } from '../../../drivers/modbus/link.ts';
import type { PlannedRead } from '../../../drivers/modbus/plan.ts';
import { addressWidth, type ModbusPoint } from '../../../drivers/modbus/point.ts';
import { dataLength, describeSpan } from '../../../drivers/modbus/request.ts';
import { readTime } from '../../../drivers/modbus/wire-time.ts';
import { traced } from '../../../drivers/ports/traced.ts';
import { duration, MINUTE, type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import type { Driver } from '../driver.ts';
import { BUS_SCHEMAS, type BusSettings } from './bus-schema.ts';
import { buildPoint, pointSchema, type TypedPoint } from './point-schema.ts';
import { wireOf } from './wire.ts';

const deviceSchema = z.strictObject({
  unitId: z.int().min(0).max(255).default(1).describe('The Modbus unit id, also called the slave address.'),
  timeout: duration(1, MINUTE).prefault('1s').describe('How long the device may take to answer one request.'),
  retries: z.int().min(0).max(10).default(1).describe('How often a request is repeated after a lost or damaged reply.'),
  maxRegisters: z.int().min(1).max(125).default(125).describe('The most registers that one request may read.'),
  maxBits: z
    .int()
    .min(1)
    .max(2000)
    .default(2000)
    .describe('The most coils or discrete inputs that one request may read.'),
  maxGap: z
    .int()
    .min(0)
    .max(2000)
    .optional()
    .describe(
      'The most unused addresses that a request may read between two points. If left out, as many as are quicker than another request.',
    ),
  pause: duration(0, 10 * SECOND)
    .prefault('0ms')
    .describe('How long the bus must be quiet before each request to the device.'),
});

export const modbusDriver: Driver<BusSettings, z.output<typeof deviceSchema>, TypedPoint, ModbusPoint> = {
  busSchemas: BUS_SCHEMAS,
  deviceSchema,
  pointSchema,
  buildPoint,
  checkDevice({ unitId, maxRegisters, points }, bus, reject) {
    const wide = points.find((point) => addressWidth(point) > maxRegisters);
    if (wide)
      reject('maxRegisters', `cannot read "${wide.name}" whole. Make "maxRegisters" at least ${addressWidth(wide)}.`);
    if (unitId !== 0 || bus.type === 'modbus-tcp') return;
    const advice = 'Give the address set in the device, usually 1 to 247.';
    reject('unitId', `has unit id 0, a broadcast, which nothing answers. ${advice}`);
  },
  plan(bus, devices) {
    const wire = wireOf(bus);
    const requests = new Map<string, string[]>();
    const wireTimes = new Map<string, Milliseconds>();
    for (const device of devices) {
      const reads = plannedReads(device, wire);
      const names = (read: PlannedRead): string => read.points.map((index) => device.points[index].name).join(', ');
      requests.set(
        device.name,
        reads.map((read) => `${describeSpan(read)}: ${names(read)}`),
      );
      wireTimes.set(
        device.name,
        reads.reduce((sum, read) => sum + readTime(wire, dataLength(read), device.pause), 0),
      );
    }
    return wire.characterTime ? { requests, wireTimes } : { requests };
  },
  open(bus, { trace } = {}) {
    const wire = wireOf(bus);
    const link = new ModbusLink(trace ? { ...wire, connect: traced(wire.connect, trace) } : wire);
    return { attach: (device) => modbusInstrument(link, device), close: () => link.close() };
  },
};
