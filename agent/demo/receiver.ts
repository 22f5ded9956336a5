import type { Socket } from 'node:net';
import { generate, type Packet, parser } from 'mqtt-packet';
import { listenOnLoopback } from '../../drivers/simulator/loopback.ts';

const MQTT_5 = { protocolVersion: 5 };

/** The office's end of the link. It accepts what an MQTT 5 client publishes, and is no broker: it passes nothing on. */
export interface Receiver {
  readonly port: number;
  /** Breaks the link, and turns away every connection until `restore()`. */
  cut(): void;
  restore(): void;
  isReachable(): boolean;
  close(): Promise<void>;
}

export async function startReceiver(onMessage: (topic: string, payload: string) => void): Promise<Receiver> {
  let reachable = true;

  function answer(socket: Socket, packet: Packet): void {
    const send = (reply: Packet): void => void socket.write(generate(reply, MQTT_5));
    switch (packet.cmd) {
      case 'connect':
        if (reachable) send({ cmd: 'connack', reasonCode: 0, sessionPresent: false });
        else socket.resetAndDestroy();
        break;
      case 'publish':
        onMessage(packet.topic, packet.payload.toString());
        if (packet.qos === 1) send({ cmd: 'puback', messageId: packet.messageId, reasonCode: 0 });
        break;
      case 'subscribe':
        send({ cmd: 'suback', messageId: packet.messageId, granted: packet.subscriptions.map(({ qos }) => qos) });
        break;
      case 'unsubscribe':
        send({ cmd: 'unsuback', messageId: packet.messageId, granted: packet.unsubscriptions.map(() => 0) });
        break;
      case 'pingreq':
        send({ cmd: 'pingresp' });
        break;
      default:
        socket.destroy();
    }
  }

  const server = await listenOnLoopback((socket) => {
    const packets = parser(MQTT_5);
    packets.on('packet', (packet) => answer(socket, packet));
    packets.on('error', () => socket.destroy());
    socket.on('data', (bytes: Buffer) => packets.parse(bytes));
  });

  return {
    port: server.port,
    cut() {
      reachable = false;
      server.dropConnections();
    },
    restore() {
      reachable = true;
    },
    isReachable: () => reachable,
    close: server.close,
  };
}
