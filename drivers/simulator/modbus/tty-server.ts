import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Milliseconds } from '../../../foundation/duration.ts';
import type { Connection } from '../../ports/port.ts';
import { type SerialSettings, serialConnector } from '../../ports/serial.ts';
import type { ModbusServer } from './server.ts';

export interface TtyServer {
  /** Resolves, with a clause for an operator, if the tty is lost for good. */
  readonly lost: Promise<string>;
  close(): Promise<void>;
}

const CHECK_EVERY: Milliseconds = 10;
/** With nobody reading the pty, further replies are lost, as on a wire. */
const MOST_UNSENT = 65_536;

/** Serves on a tty that exists. It cannot be made to vanish. */
export async function serveOnTty(server: ModbusServer, settings: SerialSettings): Promise<TtyServer> {
  const lost = Promise.withResolvers<string>();
  let tty: Connection | undefined;
  const conversation = server.accept({
    send: (bytes) => tty?.write(bytes),
    hangUp: () => lost.resolve(`${settings.path} cannot vanish and return`),
  });
  const listener = { onBytes: conversation.receive, onLost: lost.resolve };
  tty = await serialConnector(settings)(listener, new AbortController().signal);
  return {
    lost: lost.promise,
    async close() {
      conversation.end();
      await tty.close();
    },
  };
}

/** Makes a pty for a client to open, linked at `path`. Node cannot make one, so socat does. */
export async function serveOnNewPty(server: ModbusServer, path: string): Promise<TtyServer> {
  // socat's address syntax gives meaning to most punctuation.
  if (!/^[\w.-]+$/.test(basename(path))) throw new Error(`the name of ${path} may hold only letters, digits and ._-`);
  if (!existsSync(dirname(path))) throw new Error(`the folder ${dirname(path)} does not exist`);
  const lost = Promise.withResolvers<string>();
  const closing = new AbortController();
  let unplug = async (): Promise<void> => {};

  async function plug(): Promise<void> {
    // In its own process group, so that Ctrl-C is ours to handle. It ends with its input, should we be killed.
    const socat = spawn('socat', ['-', `pty,raw,echo=0,link=${basename(path)}`], {
      cwd: dirname(path),
      detached: true,
    });
    let complaint = '';
    let hasEnded = false;
    let isUnplugged = false;
    const ended = new Promise((resolve) => socat.on('close', resolve)).then(() => {
      hasEnded = true;
      if (!isUnplugged) lost.resolve(`lost ${path} (socat ended)`);
    });
    socat.on('error', () => {
      complaint = 'it needs socat, which could not be started; install it';
    });
    socat.stderr.on('data', (text) => {
      complaint = String(text).trim();
    });
    const conversation = server.accept({
      send: (bytes) => void (socat.stdin.writableLength < MOST_UNSENT && socat.stdin.write(bytes)),
      hangUp: (absence) => void vanish(absence).catch((error: Error) => lost.resolve(error.message)),
    });
    socat.stdin.on('error', conversation.end);
    socat.stdout.on('data', conversation.receive);
    unplug = () => {
      isUnplugged = true;
      conversation.end();
      socat.kill();
      return ended;
    };
    while (!hasEnded && !existsSync(path)) await sleep(CHECK_EVERY);
    if (hasEnded && !isUnplugged) throw new Error(`cannot make a pty at ${path} (${complaint})`);
  }

  async function vanish(absence: Milliseconds): Promise<void> {
    await unplug();
    await sleep(absence, undefined, { signal: closing.signal });
    await plug();
  }

  await plug();
  return {
    lost: lost.promise,
    close() {
      closing.abort();
      return unplug();
    },
  };
}
