import { connect, isIP, type Socket } from 'node:net';
import type { Broker } from './config.ts';

export function openSocket({ host, port, secure }: Broker): Socket {
  if (!secure) return connect({ host, port, noDelay: true });
  const servername = isIP(host) ? undefined : host;
  return process.getBuiltinModule('node:tls').connect({ host, port, servername }).setNoDelay();
}

export function addressOf({ host, port }: Broker): string {
  return isIP(host) === 6 ? `[${host}]:${port}` : `${host}:${port}`;
}
