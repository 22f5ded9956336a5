import { modbusInstrument } from '../../drivers/modbus/instrument.ts';
import { ModbusLink, type Wire } from '../../drivers/modbus/link.ts';
import { RtuFraming } from '../../drivers/modbus/rtu-framing.ts';
import { TcpFraming } from '../../drivers/modbus/tcp-framing.ts';
import { characterTime, type SerialSettings, serialConnector } from '../../drivers/ports/serial.ts';
import { tcpConnector } from '../../drivers/ports/tcp.ts';
import { type DeviceHealth, type PollingParts, startPoller } from './poller.ts';
import type { BusConfig, PollingConfig } from './section.ts';

export type { DeviceHealth, PollingParts };

export interface Polling {
  health(): DeviceHealth[];
  /** No frame follows the call. Resolves once every port is closed. */
  stop(): Promise<void>;
}

/** Each bus has its own link, so none waits for another. A port opens when a device first needs it. */
export function startPolling(config: PollingConfig, parts: PollingParts): Polling {
  const links = new Map(config.buses.map((bus) => [bus.name, new ModbusLink(wireOf(bus))]));
  const pollers = config.devices.map((device) => {
    const link = links.get(device.bus);
    if (!link) throw new Error(`Device "${device.name}" is on a bus that was not read.`);
    return startPoller(device, modbusInstrument(link, device), parts);
  });
  return {
    health: () => pollers.map((poller) => poller.health()),
    async stop() {
      for (const poller of pollers) poller.stop();
      await Promise.all(links.values().map((link) => link.close()));
    },
  };
}

function wireOf(bus: BusConfig): Wire {
  switch (bus.type) {
    case 'modbus-tcp':
      return { connect: tcpConnector(bus), framing: new TcpFraming() };
    case 'modbus-rtu': {
      const line: SerialSettings = { ...bus, dataBits: 8 };
      return { connect: serialConnector(line), framing: new RtuFraming(), characterTime: characterTime(line) };
    }
  }
}
