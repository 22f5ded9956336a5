import { connect, isIPv6 } from 'node:net';
import type { Milliseconds } from '../../foundation/duration.ts';
import type { Connect } from './port.ts';

export interface TcpSettings {
  readonly host: string;
  readonly port: number;
}

const CONNECT_LIMIT: Milliseconds = 5000;
const KEEP_ALIVE: Milliseconds = 30_000;
const SOCKET_OPTIONS = { noDelay: true, keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE };

/** Every socket reads into this, where a stream would allocate 64 KiB for each read. */
const arrivals = Buffer.allocUnsafeSlow(64 * 1024);

const CAUSES: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'connection refused',
  ECONNRESET: 'connection reset',
  EHOSTUNREACH: 'host unreachable',
  ENETUNREACH: 'network unreachable',
  ENOTFOUND: 'host name not found',
  EAI_AGAIN: 'no name server answered',
};

export function tcpConnector({ host, port }: TcpSettings): Connect {
  const peer = isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`;
  return (listener, signal) =>
    new Promise((resolve, reject) => {
      const callback = (length: number): boolean => {
        const bytes = Buffer.allocUnsafe(length);
        arrivals.copy(bytes, 0, 0, length);
        listener.onBytes(bytes);
        return true;
      };
      const socket = connect({ host, port, signal, ...SOCKET_OPTIONS, onread: { buffer: arrivals, callback } });
      const timer = setTimeout(() => socket.destroy(new Error('no answer')), CONNECT_LIMIT);
      let isConnected = false;
      const end = (cause: string): void => {
        clearTimeout(timer);
        if (isConnected) listener.onLost(`lost the connection to ${peer} (${cause})`);
        else reject(new Error(`cannot connect to ${peer} (${cause})`));
      };
      socket.on('error', (error: NodeJS.ErrnoException) => end(CAUSES[error.code ?? ''] ?? error.message));
      socket.on('end', () => end('closed by the other end'));
      socket.on('connect', () => {
        clearTimeout(timer);
        isConnected = true;
        resolve({ write: (bytes) => void socket.write(bytes), close: async () => void socket.destroy() });
      });
    });
}
