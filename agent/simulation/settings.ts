import { existsSync, lstatSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { SerialSettings } from '../../drivers/ports/serial.ts';
import type { ListenAddress } from '../../drivers/simulator/loopback.ts';
import { LINKS, type Link, usesTty } from '../../drivers/simulator/modbus/links.ts';
import { InputError } from '../../foundation/errors.ts';
import { suggest } from '../../foundation/suggestion.ts';

/** As typed. */
export interface SimulateOptions {
  readonly link?: string;
  readonly listen?: string;
  readonly tty?: string;
  readonly gatewayTty?: string;
  readonly baud?: string;
  readonly parity?: string;
  readonly speed: string;
  readonly seed: string;
  readonly fault?: readonly string[];
  readonly listFaults?: boolean;
}

export type Endpoint =
  | ({ readonly kind: 'socket' } & ListenAddress)
  | { readonly kind: 'new-pty' | 'tty'; readonly path: string; readonly gatewayPath: string };

export interface Settings {
  readonly link: Link;
  readonly endpoint: Endpoint;
  readonly baud: number;
  readonly parity: SerialSettings['parity'];
  /** Whether a simulated wire sets the pace. */
  readonly isPaced: boolean;
  readonly speed: number;
  readonly seed: number;
}

const USUAL_ADAPTER = '/dev/ttyUSB0';

export function readSettings(options: SimulateOptions): Settings {
  const link = oneOf('link', options.link ?? (options.tty === undefined ? 'modbus-tcp' : 'modbus-rtu'), LINKS);
  const endpoint = usesTty(link) ? ttyEndpoint(link, options) : socketEndpoint(link, options);
  if (options.gatewayTty !== undefined && endpoint.kind !== 'tty') {
    throw new InputError('--gateway-tty is only for a --tty that exists already. Leave it out.');
  }
  return {
    link,
    endpoint,
    baud: Math.round(numberIn('--baud', options.baud ?? '9600', 50, 4_000_000)),
    parity: oneOf('parity', options.parity ?? 'none', ['none', 'even', 'odd']),
    // An adapter's own UART sets the pace, unlike a pty.
    isPaced: endpoint.kind === 'socket' ? options.baud !== undefined : endpoint.kind === 'new-pty',
    speed: numberIn('--speed', options.speed, 0.01, 10_000),
    seed: numberIn('--seed', options.seed, 0, 2 ** 32 - 1),
  };
}

export function oneOf<const Word extends string>(noun: string, typed: string, words: readonly Word[]): Word {
  const word = words.find((candidate) => candidate === typed.trim().toLowerCase());
  if (!word) throw new InputError(`There is no ${noun} "${typed}". ${suggest(typed, words)}`);
  return word;
}

function numberIn(option: string, typed: string, least: number, most: number): number {
  const value = typed.trim() === '' ? Number.NaN : Number(typed);
  if (value >= least && value <= most) return value;
  throw new InputError(`${option} must be a number from ${least} to ${most}, not "${typed}".`);
}

function socketEndpoint(link: Link, { tty, listen = '5020' }: SimulateOptions): Endpoint {
  if (tty !== undefined) throw new InputError(`${link} runs over TCP. Use --listen in place of --tty.`);
  const [, ipv6, host, port] = /^(?:(?:\[(.+)\]|([^:]*)):)?(\d+)$/.exec(listen.trim()) ?? [];
  if (!(Number(port) <= 65_535)) {
    throw new InputError(`--listen must be PORT or HOST:PORT, such as 127.0.0.1:5020, not "${listen}".`);
  }
  return { kind: 'socket', host: ipv6 || host || '127.0.0.1', port: Number(port) };
}

function ttyEndpoint(link: Link, { tty, listen, gatewayTty = USUAL_ADAPTER }: SimulateOptions): Endpoint {
  if (!tty || listen !== undefined) {
    throw new InputError(`${link} runs on a serial line. Give --tty PATH, and no --listen.`);
  }
  const path = resolve(tty);
  if (existsSync(path)) {
    if (statSync(path).isCharacterDevice()) return { kind: 'tty', path, gatewayPath: resolve(gatewayTty) };
    throw new InputError(`${path} is not a serial port. Name a port, or a new path for a pty.`);
  }
  // A missing adapter must not be replaced by a pty, nor its link overwritten.
  if (path.startsWith('/dev/')) throw new InputError(`${path} does not exist. Check the adapter.`);
  if (!existsSync(`${dirname(path)}/`)) throw new InputError(`There is no folder ${dirname(path)} to make a pty in.`);
  if (lstatSync(path, { throwIfNoEntry: false })) {
    throw new InputError(`${path} is a link to nothing. Check the adapter, or delete the link.`);
  }
  return { kind: 'new-pty', path, gatewayPath: path };
}
