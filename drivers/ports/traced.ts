import type { Connect } from './port.ts';

export type Trace = (direction: 'sent' | 'received', bytes: Uint8Array) => void;

/** Shows every byte of each connection to `trace`. */
export function traced(connect: Connect, trace: Trace): Connect {
  return async (listener, signal) => {
    const onBytes = (bytes: Buffer): void => {
      trace('received', bytes);
      listener.onBytes(bytes);
    };
    const connection = await connect({ onBytes, onLost: (reason) => listener.onLost(reason) }, signal);
    return {
      write(bytes) {
        trace('sent', bytes);
        connection.write(bytes);
      },
      close: () => connection.close(),
    };
  };
}
