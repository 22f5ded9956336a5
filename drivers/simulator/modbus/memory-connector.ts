import type { Connect } from '../../ports/port.ts';
import type { ModbusServer } from './server.ts';

/** Joins a client's port to a server with no socket or tty. Everything arrives through the server's timers. */
export function memoryConnector(server: ModbusServer): Connect {
  const { timers } = server;
  let absentUntil = 0;
  return async (listener) => {
    if (timers.now() < absentUntil) throw new Error('cannot open the simulated tty (it does not exist)');
    let isOpen = true;
    const soon = (action: () => void): void => timers.at(timers.now(), () => void (isOpen && action()));
    const conversation = server.accept({
      send: (bytes) => soon(() => listener.onBytes(bytes)),
      hangUp(absence) {
        absentUntil = timers.now() + absence;
        soon(() => listener.onLost('lost the simulated connection'));
      },
    });
    return {
      write: conversation.receive,
      async close() {
        isOpen = false;
        conversation.end();
      },
    };
  };
}
