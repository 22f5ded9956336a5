import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

/** A link to a loopback port that can fall silent, be slow or be cut. It ends with the test. */
export async function startRelay(target: number) {
  const sockets: Socket[] = [];
  /** Ends the connections that are open now. */
  function cut() {
    for (const socket of sockets.splice(0)) socket.destroy();
  }
  const relay = { port: 0, silent: false, bytesPerSecond: Infinity, bytes: 0, swallowed: 0, cut };
  async function carry(from: Socket, to: Socket) {
    let broken = false;
    for await (const chunk of from) {
      broken ||= relay.silent;
      relay[broken ? 'swallowed' : 'bytes'] += chunk.length;
      if (relay.bytesPerSecond < Infinity) await sleep((1000 * chunk.length) / relay.bytesPerSecond);
      if (!broken) to.write(chunk);
    }
    if (!broken) to.end();
  }
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: target, host: '127.0.0.1', noDelay: true });
    sockets.push(near, far);
    carry(near, far).catch(() => far.destroy());
    carry(far, near).catch(() => near.destroy());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close();
    cut();
  });
  relay.port = (server.address() as AddressInfo).port;
  return relay;
}
