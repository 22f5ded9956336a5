import { EventEmitter } from 'node:events';
import modbusSerial from 'modbus-serial';
import { dataLength, describeSpan, EXCEPTION_FLAG, type Failure, type Outcome, type ReadRequest } from './request.ts';

// The package exports the class itself, but declares it as a default export.
const ModbusRTU = modbusSerial as unknown as typeof modbusSerial.default;

const BUILDERS = { coil: 'writeFC1', discrete: 'writeFC2', holding: 'writeFC3', input: 'writeFC4' } as const;

const GATEWAY_HAS_NO_PATH = 10;
const GATEWAY_GOT_NO_REPLY = 11;
const EXCEPTIONS: Readonly<Record<number, string>> = {
  1: 'illegal function; check the table',
  2: 'illegal data address; addresses count from 0',
  3: 'illegal data value',
  4: 'device failure',
  5: 'still working on it',
  6: 'device busy',
};

/** The port that modbus-serial sees. It has no wire: it keeps each request and is handed each whole reply. */
class HandoverPort extends EventEmitter {
  readonly isOpen = true;
  written: Buffer = Buffer.alloc(0);

  open(opened: () => void): void {
    opened();
  }

  write(frame: Buffer): void {
    this.written = frame;
  }
}

/** Builds requests and parses replies with modbus-serial, one at a time. Both are RTU frames with their CRC. */
export class Messages {
  readonly #port = new HandoverPort();
  readonly #client = new ModbusRTU(this.#port);
  #parsed: Uint8Array | undefined;

  constructor() {
    this.#client.open(() => {});
  }

  build({ unitId, table, address, count }: ReadRequest): Buffer {
    this.#client[BUILDERS[table]](unitId, address, count, (error, result) => {
      this.#parsed = error ? undefined : result.buffer;
    });
    return this.#port.written;
  }

  /** Parses the reply to the request that was built last. */
  parse(request: ReadRequest, reply: Buffer): Outcome {
    // modbus-serial checks neither the unit of an exception nor the byte count of a reply.
    if (reply[0] !== request.unitId) return mismatch(request);
    if (reply.length === 5 && reply[1] === (this.#port.written[1] | EXCEPTION_FLAG)) return refusal(request, reply[2]);
    if (reply[2] !== dataLength(request)) return mismatch(request);
    this.#parsed = undefined;
    this.#port.emit('data', reply);
    return this.#parsed ?? mismatch(request);
  }
}

function mismatch(request: ReadRequest): Failure {
  const problem = `the reply does not fit the request to unit ${request.unitId} for ${describeSpan(request)}`;
  return { quality: 'bad-reply', problem };
}

/** The failure, if the reply is a Modbus gateway's word that it did not reach the unit. */
export function gatewayFailure({ unitId }: ReadRequest, reply: Buffer): Failure | undefined {
  if (reply[0] !== unitId || !(reply[1] & EXCEPTION_FLAG)) return undefined;
  const unit = `unit ${unitId}`;
  if (reply[2] === GATEWAY_HAS_NO_PATH)
    return { quality: 'no-link', problem: `the Modbus gateway has no path to ${unit}` };
  if (reply[2] !== GATEWAY_GOT_NO_REPLY) return undefined;
  return { quality: 'timeout', problem: `the Modbus gateway got no reply from ${unit}` };
}

function refusal(request: ReadRequest, exception: number): Failure {
  const meaning = exception in EXCEPTIONS ? `: ${EXCEPTIONS[exception]}` : '';
  const problem = `unit ${request.unitId} refused ${describeSpan(request)} (exception ${exception}${meaning})`;
  return { quality: 'refused', problem, exception };
}
