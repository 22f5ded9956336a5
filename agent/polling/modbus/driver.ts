import { z } from 'zod';
import { modbusInstrument } from '../../../drivers/modbus/instrument.ts';
import { ModbusLink, type Wire } from '../../../drivers/modbus/link.ts';
import type { ModbusPoint } from '../../../drivers/modbus/point.ts';
import { RtuFraming } from '../../../drivers/modbus/rtu-framing.ts';
import { TcpFraming } from '../../../drivers/modbus/tcp-framing.ts';
import { characterTime, type SerialSettings, serialConnector } from '../../../drivers/ports/serial.ts';
import { tcpConnector } from '../../../drivers/ports/tcp.ts';
import { duration, MINUTE } from '../../../foundation/duration.ts';
import type { Driver } from '../driver.ts';
import { BUS_SCHEMAS, type BusSettings } from './bus-schema.ts';
import { buildPoint, pointSchema, type TypedPoint } from './point-schema.ts';

const deviceSchema = z.strictObject({
  unitId: z.int().min(0).max(255).default(1).describe('The Modbus unit id, also called the slave address.'),
  timeout: duration(1, MINUTE).prefault('1s').describe('How long the device may take to answer one request.'),
});

export const modbusDriver: Driver<BusSettings, z.output<typeof deviceSchema>, TypedPoint, ModbusPoint> = {
  busSchemas: BUS_SCHEMAS,
  deviceSchema,
  pointSchema,
  buildPoint,
  checkDevice({ unitId }, bus, reject) {
    if (unitId !== 0 || bus.type === 'modbus-tcp') return;
    const advice = 'Give the address set in the device, usually 1 to 247.';
    reject('unitId', `has unit id 0, a broadcast, which nothing answers. ${advice}`);
  },
  open(bus) {
    const link = new ModbusLink(wireOf(bus));
    return { attach: (device) => modbusInstrument(link, device), close: () => link.close() };
  },
};

function wireOf(bus: BusSettings): Wire {
  switch (bus.type) {
    case 'modbus-tcp':
      return { connect: tcpConnector(bus), framing: new TcpFraming() };
    case 'modbus-rtu': {
      const line: SerialSettings = { ...bus, dataBits: 8 };
      return { connect: serialConnector(line), framing: new RtuFraming(), characterTime: characterTime(line) };
    }
  }
}
