import { createServer, type Socket } from 'node:net';
import { answer, type Unit } from '../../drivers/modbus/server/answer.ts';
import { tcpServerFraming } from '../../drivers/modbus/server/framing.ts';
import { type Milliseconds, SECOND } from '../../foundation/duration.ts';
import type { Log } from '../../foundation/log.ts';
import { Trouble } from '../uplinks/trouble.ts';
import { registerMap, type ServedParts } from './register-map.ts';
import type { ModbusServerConfig } from './section.ts';

export interface RunningModbusServer {
  /** Why it is not serving, if it is not. */
  problem(): string | undefined;
  stop(): Promise<void>;
}

const LISTEN_RETRY: Milliseconds = 2 * SECOND;
/** A client past either limit is not waiting for its replies, and would take time or memory from polling. */
const MOST_PIPELINED = 256;
const MOST_UNSENT_BYTES = 1 << 17;

const CAUSES: Readonly<Record<string, string>> = {
  EADDRINUSE: 'another program has the port. Stop it, or change "listen"',
  EACCES: 'a port below 1024 needs CAP_NET_BIND_SERVICE. Grant it, or use a port such as 1502',
  EADDRNOTAVAIL: 'this gateway does not have that address. Check the network and "listen"',
};

/** Serves the pinned values to any unit id. Failing to listen is reported and retried, and stops nothing else. */
export async function startModbusServer(
  config: ModbusServerConfig,
  parts: ServedParts & { readonly log: Log },
): Promise<RunningModbusServer> {
  const { host, port } = config.listen;
  const view = registerMap(config, parts);
  const trouble = new Trouble(parts.log);
  /** When each client last asked. 0 if it never has, so that a port scan goes before a PLC does. */
  const clients = new Map<Socket, Milliseconds>();
  let retry: NodeJS.Timeout | undefined;

  const server = createServer({ noDelay: true }, (socket) => {
    // A restarted PLC leaves dead connections behind, so refusing the newcomer would lock it out.
    if (clients.size >= config.maxConnections) {
      const [idlest] = [...clients].reduce((a, b) => (b[1] < a[1] ? b : a));
      clients.delete(idlest);
      idlest.destroy();
    }
    clients.set(socket, 0);
    socket.on('close', () => clients.delete(socket));
    converse(socket, config.idleTimeout, () => {
      clients.set(socket, performance.now());
      return view();
    });
  });

  await new Promise<void>((resolve) => {
    server.on('listening', () => {
      trouble.recover(`The Modbus server is now listening on ${host}:${port}.`);
      resolve();
    });
    server.on('error', (error: NodeJS.ErrnoException) => {
      // A failure to accept one client leaves the server listening.
      if (server.listening) return;
      trouble.report(
        `The Modbus server cannot listen on ${host}:${port}: ${CAUSES[error.code ?? ''] ?? error.message}.`,
      );
      retry = setTimeout(() => server.listen(port, host), LISTEN_RETRY);
      resolve();
    });
    server.listen(port, host);
  });

  return {
    problem: () => trouble.current,
    async stop() {
      clearTimeout(retry);
      for (const socket of clients.keys()) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

function converse(socket: Socket, idleTimeout: Milliseconds, onRequest: () => Unit): void {
  const hangUp = (): void => void socket.destroy();
  // Only a whole request counts as activity, so a trickle of bytes does not hold a place.
  const idle = setTimeout(hangUp, idleTimeout);
  let unread: Buffer = Buffer.alloc(0);
  socket.on('error', hangUp).on('close', () => clearTimeout(idle));
  socket.on('data', (bytes: Buffer) => {
    const { requests, rest, isLost } = tcpServerFraming.read(Buffer.concat([unread, bytes]));
    unread = rest;
    if (isLost || requests.length > MOST_PIPELINED || socket.writableLength > MOST_UNSENT_BYTES) return hangUp();
    for (const request of requests) {
      idle.refresh();
      socket.write(tcpServerFraming.frame({ ...request, pdu: answer(onRequest(), request.pdu) }));
    }
  });
}
