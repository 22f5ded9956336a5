import { once } from 'node:events';
import { closeSync, existsSync, openSync, rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { InputError, messageOf, OperationError } from '../../foundation/errors.ts';
import { systemReason } from '../../foundation/files.ts';
import type { Log } from '../../foundation/log.ts';

const PATIENCE: Milliseconds = 10 * SECOND;
const MOST_REQUEST_BYTES = 65_536;

/** How commands reach the running agent: one JSON request and one JSON reply over a socket in the data folder. */
export type ControlHandlers = Readonly<Record<string, (request: unknown) => unknown>>;

/** A socket's path holds 107 bytes at most, so it is reached through a handle on its folder. */
const socketPath = (folderHandle: number): string => `/proc/self/fd/${folderHandle}/control.sock`;

function answer(socket: Socket, handlers: ControlHandlers): void {
  const chunks: Buffer[] = [];
  socket.setTimeout(PATIENCE, () => socket.destroy());
  socket.on('error', () => socket.destroy());
  socket.on('data', (chunk: Buffer) => (socket.bytesRead > MOST_REQUEST_BYTES ? socket.destroy() : chunks.push(chunk)));
  socket.on('end', async () => {
    try {
      const { command, request } = JSON.parse(Buffer.concat(chunks).toString());
      if (!Object.hasOwn(handlers, command)) throw new Error('The running agent does not know this command.');
      socket.end(JSON.stringify({ result: await handlers[command](request) }));
    } catch (error) {
      socket.end(JSON.stringify({ error: messageOf(error), isBadInput: error instanceof InputError }));
    }
  });
}

/** Returns the function that stops serving. The caller holds the folder's lock, so a socket found there is stale. */
export async function serveControl(dataDir: string, handlers: ControlHandlers, log: Log): Promise<() => void> {
  const server = createServer({ allowHalfOpen: true }, (socket) => answer(socket, handlers));
  let folder: number | undefined;
  try {
    folder = openSync(dataDir, 'r');
    rmSync(socketPath(folder), { force: true });
    await once(server.listen(socketPath(folder)), 'listening');
  } catch (error) {
    // A full or read-only disk must not stop detection.
    log.warn(`Commands such as "status" cannot reach this agent through ${dataDir}: ${systemReason(error)}.`);
  }
  return () => {
    server.close();
    if (folder !== undefined) closeSync(folder);
  };
}

/** Undefined when no agent is running. */
export async function askAgent<Result>(
  dataDir: string,
  command: string,
  request?: unknown,
): Promise<Result | undefined> {
  if (!existsSync(dataDir)) return undefined;
  const folder = openSync(dataDir, 'r');
  const socket = connect(socketPath(folder)).end(JSON.stringify({ command, request }));
  socket.setTimeout(PATIENCE, () => socket.destroy(new Error('it does not answer')));
  let reply: { result?: Result; error?: string; isBadInput?: boolean };
  try {
    reply = JSON.parse(await text(socket));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ECONNREFUSED') return undefined;
    throw new OperationError(`Cannot reach the agent in ${dataDir}: ${systemReason(error)}.`);
  } finally {
    closeSync(folder);
  }
  if (reply.error) throw new (reply.isBadInput ? InputError : OperationError)(reply.error);
  return reply.result;
}
