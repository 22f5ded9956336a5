import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';

export interface LoopbackServer {
  readonly port: number;
  /** Resets every open connection, and goes on listening. */
  dropConnections(): void;
  close(): Promise<void>;
}

/** Listens on a free port that only this machine can reach. */
export async function listenOnLoopback(onConnection: (socket: Socket) => void): Promise<LoopbackServer> {
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    // A client's failure is its own to report; `close` follows.
    socket.on('error', () => {}).on('close', () => sockets.delete(socket));
    onConnection(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    dropConnections() {
      for (const socket of sockets) socket.resetAndDestroy();
    },
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
    },
  };
}
