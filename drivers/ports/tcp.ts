import { connect, isIPv6 } from 'node:net';
import type { Milliseconds } from '../../foundation/duration.ts';
import type { Connect } from './port.ts';

export interface TcpSettings {
  readonly host: string;
  readonly port: number;
}

const CONNECT_LIMIT: Milliseconds = 5000;
const KEEP_ALIVE: Milliseconds = 30_000;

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
      const socket = connect({ host, port, signal, noDelay: true, keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE });
      const timer = setTimeout(() => socket.destroy(new Error('no answer')), CONNECT_LIMIT);
      let isConnected = false;
      const end = (cause: string): void => {
        clearTimeout(timer);
        if (isConnected) listener.onLost(`lost the connection to ${peer} (${cause})`);
        else reject(new Error(`cannot connect to ${peer} (${cause})`));
      };
      socket.on('data', listener.onBytes);
      socket.on('error', (error: NodeJS.ErrnoException) => end(CAUSES[error.code ?? ''] ?? error.message));
      socket.on('end', () => end('closed by the other end'));
      socket.on('connect', () => {
        clearTimeout(timer);
        isConnected = true;
        resolve({ write: (bytes) => void socket.write(bytes), close: async () => void socket.destroy() });
      });
    });
}
