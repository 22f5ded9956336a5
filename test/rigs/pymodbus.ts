// An independent Modbus server: Debian's pymodbus, with values packed by Python's struct. Call it inside a test.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import type { Table } from '../../drivers/modbus/request.ts';
import type { ByteOrder, ValueType } from '../../drivers/modbus/value-codec.ts';

type Value = number | bigint | boolean;

export interface Served {
  /** Default 1. */
  unitId?: number;
  table: Table;
  address: number;
  /** Default uint16. */
  type?: ValueType;
  order?: ByteOrder;
  value?: Value;
  /** In place of `value`: each read of the address takes the next of these, and the last one stays. */
  values?: readonly Value[];
}

export interface Pymodbus {
  /** On 127.0.0.1. */
  readonly port: number;
  /** Changes or adds values, all between two reads. */
  set(contents: readonly Served[]): Promise<void>;
  /** How many `values` have not been read yet. */
  remaining(): Promise<number>;
  stop(): Promise<void>;
}

/** Serves TCP, on a free port unless one is given, or RTU on `path`, unless `framing` differs. An address that is not set is refused. */
export async function startPymodbus(
  contents: readonly Served[],
  where: ({ port?: number } | { path: string; baud?: number }) & { framing?: 'rtu' | 'ascii' } = {},
): Promise<Pymodbus> {
  const python = spawn('/usr/bin/python3', [join(import.meta.dirname, 'pymodbus_server.py')]);
  const closed = once(python, 'close');
  const stop = async () => {
    python.kill('SIGKILL');
    await closed;
  };
  onTestFinished(stop);
  let errors = '';
  python.stderr.on('data', (text) => {
    errors += text;
  });

  const answers = createInterface({ input: python.stdout })[Symbol.asyncIterator]();
  const ask = async (command: object) => {
    python.stdin.write(`${JSON.stringify(command, spellOutWhatJsonLacks)}\n`);
    const answer = await answers.next();
    if (answer.done) throw new Error(`pymodbus ended: ${await closed.then(() => errors)}`);
    return JSON.parse(answer.value);
  };

  const { port } = await ask({ set: contents, start: { port: 0, baud: 9600, ...where } });
  return {
    port,
    set: async (set) => void (await ask({ set })),
    remaining: async () => (await ask({})).remaining,
    stop,
  };
}

function spellOutWhatJsonLacks(_key: string, value: unknown) {
  return typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)) ? String(value) : value;
}
