import { connect, isIP, type Socket } from 'node:net';
import type { Broker } from './broker.ts';

export interface BrokerSocket {
  /** Carries MQTT. */
  readonly stream: Socket;
  /** Lies under TLS, if there is any, so its counts include the handshake and each record's overhead. */
  readonly wire: Socket;
}

export function openSocket({ host, port, secure, tls }: Broker): BrokerSocket {
  const wire = connect({ host, port, noDelay: true });
  if (!secure) return { stream: wire, wire };
  const servername = isIP(host) ? undefined : host;
  return { stream: process.getBuiltinModule('node:tls').connect({ socket: wire, host, servername, ...tls }), wire };
}

export function addressOf({ host, port }: Broker): string {
  return isIP(host) === 6 ? `[${host}]:${port}` : `${host}:${port}`;
}
