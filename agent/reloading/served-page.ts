// All that an agent holds until somebody opens its page: a bare listener.
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import { type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { messageOf } from '../../foundation/errors.ts';
import type { Config } from '../config/config.ts';
import type { Status } from '../status/status.ts';
import type { WebParts } from '../web/route.ts';
import type { WebConfig } from '../web/section.ts';
import type { WebServer } from '../web/server.ts';

const LISTEN_RETRY: Milliseconds = 2 * SECOND;
const MOST_CONNECTIONS = 192;
/** A browser opens six, and everyone behind a proxy or a tunnel shares one address. */
const MOST_PER_CLIENT = 48;

const CAUSES: Readonly<Record<string, string>> = {
  EADDRINUSE: 'another program has the port. Stop it, or change web.listen',
  EACCES: 'a port below 1024 needs CAP_NET_BIND_SERVICE. Grant it, or change web.listen',
  EADDRNOTAVAIL: 'this gateway does not have that address. Check the network and web.listen',
};

const authority = (host: string, port: number): string => `${host.includes(':') ? `[${host}]` : host}:${port}`;

/** The web server of the present config, if it has one. Failing to listen is reported and retried. */
export class ServedPage {
  readonly #parts: WebParts;
  /** With each one's client. */
  readonly #sockets = new Map<Socket, string | undefined>();
  #config: WebConfig | undefined;
  #listener: Server | undefined;
  #server: Promise<WebServer> | undefined;
  #retry: NodeJS.Timeout | undefined;
  #health: Status['web'];

  constructor(parts: WebParts) {
    this.#parts = parts;
  }

  /** An unchanged server keeps its clients and their logins. */
  async follow({ web }: Config): Promise<void> {
    if (isDeepStrictEqual(this.#config, web)) return;
    await this.stop();
    this.#config = web;
    if (web) await this.#listen(web);
  }

  health(): Status['web'] {
    return this.#health;
  }

  async stop(): Promise<void> {
    clearTimeout(this.#retry);
    this.#listener?.close();
    for (const socket of this.#sockets.keys()) socket.destroy();
    const server = this.#server;
    this.#listener = this.#server = this.#health = undefined;
    await server?.then((running) => running.stop()).catch(() => {});
  }

  #listen(config: WebConfig): Promise<void> {
    const { log, takesAnyPort } = this.#parts;
    const { host, port, tls, restriction } = config;
    const listener = createServer({ pauseOnConnect: true, noDelay: true }, (socket) => this.#accept(socket, config));
    listener.maxConnections = MOST_CONNECTIONS;
    this.#listener = listener;
    return new Promise((resolve) => {
      listener.on('listening', () => {
        const url = `http${tls ? 's' : ''}://${authority(host, (listener.address() as AddressInfo).port)}/`;
        if (this.#health) log.info(`The page is now at ${url}`);
        this.#health = { url, problem: restriction };
        resolve();
      });
      listener.on('error', ({ code = '', message }: NodeJS.ErrnoException) => {
        // A failure to accept one client leaves the server listening.
        if (listener.listening || listener !== this.#listener) return;
        if (takesAnyPort && code === 'EADDRINUSE') return void listener.listen(0, host);
        const problem = `The page cannot be served on ${authority(host, port)}: ${CAUSES[code] ?? message}.`;
        if (problem !== this.#health?.problem) log.warn(problem);
        this.#health = { problem };
        this.#retry = setTimeout(() => listener.listen(port, host), LISTEN_RETRY);
        resolve();
      });
      listener.listen(port, host);
    });
  }

  #accept(socket: Socket, config: WebConfig): void {
    const client = socket.remoteAddress;
    socket.on('error', () => socket.destroy()).on('close', () => this.#sockets.delete(socket));
    if ([...this.#sockets.values()].filter((other) => other === client).length >= MOST_PER_CLIENT) {
      socket.destroy();
      return;
    }
    this.#sockets.set(socket, client);
    this.#server ??= import('../web/server.ts').then(({ startWebServer }) => startWebServer(config, this.#parts));
    this.#server
      .then((server) => socket.destroyed || server.accept(socket))
      .catch((error) => {
        this.#parts.log.error(`The page cannot be served: ${messageOf(error)}`);
        socket.destroy();
      });
  }
}
