import { once } from 'node:events';
import { createServer, type ListenOptions, type Server } from 'node:net';

/** Below the range from which Linux picks, so that no `listen(0)` and no outgoing connection takes one meanwhile. */
const PORTS = { first: 20_000, count: 12_000 };
let next = 97 * process.pid;

async function tryListening(options: ListenOptions): Promise<Server | undefined> {
  const server = createServer().listen(options).unref();
  try {
    await once(server, 'listening');
    return server;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    return undefined;
  }
}

/** A loopback port on which nothing listens, and which no other test is given while this process lives. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = PORTS.first + (next++ % PORTS.count);
    // An abstract socket is a lock that ends with its process.
    if (!(await tryListening({ path: `\0picket-test-port-${port}` }))) continue;
    const probe = await tryListening({ port, host: '127.0.0.1' });
    if (!probe) continue;
    await once(probe.close(), 'close');
    return port;
  }
}
