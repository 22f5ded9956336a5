import { type ListenAddress, type LoopbackServer, listenOnLoopback } from '../loopback.ts';
import type { Responder } from './responder.ts';
import { ModbusServer } from './server.ts';

/** A client that leaves this many bytes unread is not listening. */
const MOST_UNSENT = 1 << 20;

/** Faultless Modbus TCP on a free loopback port. */
export function serveModbusTcp(respond: Responder): Promise<LoopbackServer> {
  return serveOnTcp(new ModbusServer({ link: 'modbus-tcp', respond }));
}

export function serveOnTcp(server: ModbusServer, address?: ListenAddress): Promise<LoopbackServer> {
  return listenOnLoopback((socket) => {
    const conversation = server.accept({
      send: (bytes) => void (socket.writableLength > MOST_UNSENT ? socket.destroy() : socket.write(bytes)),
      hangUp: () => void socket.destroy(),
    });
    socket.on('data', conversation.receive).on('close', conversation.end);
  }, address);
}
