// Takes a request through the limits, the guards and the login, to its route.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../../foundation/duration.ts';
import { InputError, messageOf, OperationError } from '../../foundation/errors.ts';
import { Allowance } from './allowance.ts';
import { checkHost, checkSite, readJson } from './guards.ts';
import { Login } from './login.ts';
import { Refusal } from './refusal.ts';
import type { Route, Routes, WebParts } from './route.ts';
import { webRoutes } from './routes.ts';
import type { WebConfig } from './section.ts';
import { type Answer, send } from './sending.ts';

export interface WebServer {
  /** Takes a paused connection. */
  accept(socket: Socket): void;
  stop(): void;
}

const LIMITS = {
  maxHeaderSize: 32 << 10,
  headersTimeout: 15 * SECOND,
  requestTimeout: 30 * SECOND,
  handshakeTimeout: 15 * SECOND,
  connectionsCheckingInterval: 5 * SECOND,
  keepAliveTimeout: 15 * SECOND,
};
const MOST_SILENCE = 120 * SECOND;
const MOST_URL_LENGTH = 16 << 10;
const MOST_WAITING = 200;
/** After a route has held the event loop, the next one waits this many times as long. Polls have the rest. */
const REST_FACTOR = 4;

export function startWebServer({ password, hosts, tls }: WebConfig, parts: WebParts): WebServer {
  const stopping = new AbortController();
  const routes = webRoutes({ ...parts, stopped: stopping.signal });
  const login = password && new Login(password, parts.config().gateway.id);
  const requests = new Allowance('requests', 500, 100);
  let rested: Promise<unknown> = Promise.resolve();
  let waiting = 0;

  /** One request in a turn of the event loop. `work` is timed up to its first wait. */
  function paced(work: () => Answer | Promise<Answer>): Promise<Answer> {
    if (waiting >= MOST_WAITING) throw new Refusal(503, 'The gateway is busy. Try again.', { 'retry-after': '1' });
    waiting++;
    return new Promise((resolve) => {
      rested = rested.then(() => {
        waiting--;
        const start = performance.now();
        resolve((async () => work())());
        const rest = Math.min(REST_FACTOR * (performance.now() - start), SECOND);
        return rest < 1 ? nextTurn() : sleep(rest);
      });
    });
  }

  async function answer(request: IncomingMessage, signal: AbortSignal): Promise<Answer> {
    const { url = '', method = '' } = request;
    const client = request.socket.remoteAddress ?? '';
    requests.check(client);
    requests.spend(client);
    if (url.length > MOST_URL_LENGTH) throw new Refusal(414, 'The URL is longer than 16 KiB.');
    const [path] = url.split('?', 1);
    if (path !== '/healthz') {
      checkHost(request, hosts);
      checkSite(request, path, hosts);
      const challenge = login && (await login.challenge(request, path, client));
      if (challenge) return challenge;
    }
    const [route, rest] = findRoute(routes, method === 'HEAD' ? 'GET' : method, path);
    const body = method === 'POST' ? await readJson(request) : undefined;
    return paced(() => {
      signal.throwIfAborted();
      const reply = route({ rest, query: new URLSearchParams(url.slice(path.length)), body, signal });
      // Writing out a large answer costs as much as making it.
      return 'json' in reply
        ? { status: reply.status, type: 'application/json', body: JSON.stringify(reply.json) }
        : reply;
    });
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const gone = new AbortController();
    response.on('close', () => gone.abort());
    const explain = (error: unknown): Answer => {
      const json = { error: messageOf(error) };
      if (error instanceof Refusal) return { status: error.status, headers: error.headers, json };
      if (error instanceof InputError) return { status: 400, json };
      if (error instanceof OperationError) return { status: 503, json };
      if (!request.socket.destroyed) parts.log.error(`A web request failed: ${json.error}`);
      return { status: 500, json: { error: "The request failed. The gateway's log says why." } };
    };
    try {
      await send(request, response, await answer(request, gone.signal).catch(explain));
    } catch (error) {
      parts.log.debug(`A web reply was cut short: ${messageOf(error)}`);
      response.destroy();
    }
  }

  const server = tls
    ? process.getBuiltinModule('node:https').createServer({ ...LIMITS, ...tls }, serve)
    : createServer(LIMITS, serve);
  server.timeout = MOST_SILENCE;
  // Node starts to time slow clients at this event. The listener itself is ServedPage's.
  server.emit('listening');
  return {
    accept(socket) {
      server.emit('connection', socket);
      if (!tls) socket.resume();
    },
    stop() {
      stopping.abort();
      server.close();
    },
  };
}

/** With what its final `*` stood for. */
function findRoute(routes: Routes, method: string, path: string): [Route, string] {
  const allowed: string[] = [];
  for (const [key, route] of Object.entries(routes)) {
    const [verb, pattern] = key.split(' ');
    const prefix = pattern.replace(/\*$/, '');
    if (prefix === pattern ? path !== pattern : !path.startsWith(prefix)) continue;
    allowed.push(verb);
    try {
      if (verb === method) return [route, decodeURIComponent(path.slice(prefix.length))];
    } catch {
      throw new InputError('The path is not properly percent-encoded.');
    }
  }
  if (allowed.length === 0) throw new Refusal(404, 'There is nothing at this path.');
  throw new Refusal(405, `Use ${allowed.join(' or ')} here.`, { allow: allowed.join(', ') });
}
