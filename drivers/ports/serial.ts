import { readSync, writeSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import type { LinuxPortBinding } from '@serialport/bindings-cpp';
import { type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { messageOf } from '../../foundation/errors.ts';
import type { Connect, Connection, PortListener } from './port.ts';
import { userOfTty } from './tty-users.ts';

export interface SerialSettings {
  readonly path: string;
  readonly baud: number;
  readonly parity: 'none' | 'even' | 'odd';
  readonly dataBits: 7 | 8;
  readonly stopBits: 1 | 2;
}

const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/no such file/i, 'it does not exist; check the adapter, and prefer its name under /dev/serial/by-id'],
  [/permission denied/i, 'permission denied; add this user to the dialout group'],
  [/cannot lock|busy/i, 'another program is using it'],
];

/** How long one character takes on the wire, with its start, parity and stop bits. */
export function characterTime({ baud, parity, dataBits, stopBits }: SerialSettings): Milliseconds {
  const bits = 1 + dataBits + (parity === 'none' ? 0 : 1) + stopBits;
  return (bits * SECOND) / baud;
}

/** Each attempt opens the path afresh, so a link under /dev/serial/by-id follows an adapter that returns. */
export function serialConnector({ path, baud, parity, dataBits, stopBits }: SerialSettings): Connect {
  return async (listener) => {
    let user: string | undefined;
    try {
      // serialport sets the line up before it takes the lock, which would disturb the program that has it.
      user = await userOfTty(await realpath(path));
      if (user) throw new Error('busy');
      const { SerialPort } = await import('serialport');
      const tty = await SerialPort.binding.open({ path, baudRate: baud, parity, dataBits, stopBits, lock: true });
      return attach(tty as LinuxPortBinding, path, listener);
    } catch (error) {
      const message = messageOf(error);
      const advice = ADVICE.find(([pattern]) => pattern.test(message))?.[1] ?? message;
      throw new Error(`cannot open ${path} (${advice}${user ? `: ${user}` : ''})`);
    }
  };
}

/**
 * serialport opens, configures and watches the tty, but its own read loop retries for ever on the empty read
 * that means a hang-up. The descriptor is non-blocking, so it is read and written directly.
 */
function attach(tty: LinuxPortBinding, path: string, listener: PortListener): Connection {
  const space = Buffer.allocUnsafe(4096);
  const lose = (cause: string): void => listener.onLost(`lost ${path} (${cause})`);

  const read = (failure: Error | null): void => {
    if (tty.fd === null) return;
    let length = 0;
    try {
      length = failure ? 0 : readSync(tty.fd, space);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EAGAIN') tty.poller.once('readable', read);
      else lose(messageOf(error));
      return;
    }
    if (length === 0) {
      lose('it hung up or was unplugged');
      return;
    }
    tty.poller.once('readable', read);
    listener.onBytes(Buffer.from(space.subarray(0, length)));
  };
  tty.poller.once('readable', read);

  return {
    write(bytes) {
      try {
        if (tty.fd !== null && writeSync(tty.fd, bytes) < bytes.length) lose('it takes no more bytes');
      } catch (error) {
        lose(messageOf(error));
      }
    },
    async close() {
      // Leave the poller's callback first: closing frees the poller.
      await new Promise(setImmediate);
      // A vanished adapter can fail to close, and its descriptor is released all the same.
      await tty.close().catch(() => {});
    },
  };
}
