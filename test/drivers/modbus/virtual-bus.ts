// A link and simulated units on an in-memory 9,600-baud wire, in virtual time. Call it inside a test.
import { onTestFinished, vi } from 'vitest';
import { AsciiFraming } from '../../../drivers/modbus/ascii-framing.ts';
import { ModbusLink } from '../../../drivers/modbus/link.ts';
import { RtuFraming } from '../../../drivers/modbus/rtu-framing.ts';
import { memoryConnector } from '../../../drivers/simulator/modbus/memory-connector.ts';
import { ModbusServer, type ServerOptions } from '../../../drivers/simulator/modbus/server.ts';
import { VirtualTimers } from '../../../drivers/simulator/timers.ts';

export function virtualBus(options: Omit<ServerOptions, 'link'>, isAscii = false) {
  const timers = new VirtualTimers();
  const after = (callback: (value: unknown) => void, delay: number, value?: unknown) =>
    timers.at(timers.now() + delay, () => callback(value));
  vi.stubGlobal('performance', { now: () => timers.now() });
  vi.stubGlobal('setTimeout', (callback: () => void, delay: number, value: unknown) =>
    after(callback, Math.max(1, delay), value),
  );
  vi.stubGlobal('setImmediate', (callback: () => void) => after(callback, 0));
  vi.stubGlobal('clearTimeout', (cancel?: () => void) => cancel?.());
  onTestFinished(() => void vi.unstubAllGlobals());

  const server = new ModbusServer({
    link: isAscii ? 'modbus-ascii' : 'modbus-rtu',
    wire: { baud: 9600 },
    timers,
    ...options,
  });
  const framing = isAscii ? new AsciiFraming() : new RtuFraming();
  const link = new ModbusLink({ connect: memoryConnector(server), framing, characterTime: 10 / 9.6, isAscii });
  return {
    server,
    link,
    timers,
    sleep: (delay: number) => new Promise((resolve) => after(resolve, delay)),
    /** Moves time on until the work is done, and puts real time back. */
    async run(work: Promise<unknown>) {
      let isDone = false;
      const done = work.finally(() => {
        isDone = true;
      });
      while (!isDone) {
        await new Promise((resolve) => process.nextTick(resolve));
        timers.step();
      }
      vi.unstubAllGlobals();
      await done;
    },
  };
}
