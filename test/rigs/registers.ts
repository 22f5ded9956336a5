import { onTestFinished } from 'vitest';
import { responderOf } from '../../drivers/simulator/modbus/responder.ts';
import { serveModbusTcp } from '../../drivers/simulator/modbus/tcp-server.ts';
import { unitOf } from '../../drivers/simulator/modbus/unit.ts';

/** A Modbus TCP device that ends with the test. Unit 1 has a holding register for each value, from address 0. */
export async function serveRegisters(...values: (() => number)[]) {
  const unit = unitOf(values.map((value, address) => ({ table: 'holding', address, value })));
  const device = await serveModbusTcp(responderOf(new Map([[1, unit]])));
  onTestFinished(device.close);
  return device;
}
