import { AsciiFraming } from '../../../drivers/modbus/ascii-framing.ts';
import type { Wire } from '../../../drivers/modbus/link.ts';
import { RtuFraming } from '../../../drivers/modbus/rtu-framing.ts';
import { TcpFraming } from '../../../drivers/modbus/tcp-framing.ts';
import { characterTime, type SerialSettings, serialConnector } from '../../../drivers/ports/serial.ts';
import { tcpConnector } from '../../../drivers/ports/tcp.ts';
import type { BusSettings } from './bus-schema.ts';

/** Opens nothing. */
export function wireOf(bus: BusSettings): Wire {
  switch (bus.type) {
    case 'modbus-tcp':
      return { connect: tcpConnector(bus), framing: new TcpFraming() };
    case 'modbus-rtu-over-tcp':
      return { connect: tcpConnector(bus), framing: new RtuFraming() };
    case 'modbus-rtu':
      return { ...serialLine({ ...bus, dataBits: 8 }), framing: new RtuFraming() };
    case 'modbus-ascii':
      return { ...serialLine(bus), framing: new AsciiFraming(), isAscii: true };
  }
}

function serialLine(settings: SerialSettings): Omit<Wire, 'framing'> {
  return { connect: serialConnector(settings), characterTime: characterTime(settings) };
}
