import type { Connect } from '../ports/port.ts';
import type { Wire } from './link.ts';
import { dataLength, EXCEPTION_FLAG, type Span } from './request.ts';

const FUNCTION_CODES = { coil: 1, discrete: 2, holding: 3, input: 4 } as const;
/** Bounds what is kept of a line that never stops talking. */
const MOST_HEARD = 4096;
/** Of a reply that cannot be told yet, in ASCII. */
const LONGEST_START = 6;
const EMPTY: Buffer = Buffer.alloc(0);

/** Watches a wire beside its link, for the late replies that the link rightly drops. */
export class Tap {
  /** Give this one to the link. */
  readonly wire: Wire;
  isOpen = false;
  /** Whether the latest attempt to open was turned down. */
  hasFailed = false;
  writes = 0;
  readonly #functionCode: number;
  readonly #byteCount: number;
  #heard = EMPTY;
  #sent = EMPTY;

  constructor(wire: Wire, span: Span) {
    this.#functionCode = FUNCTION_CODES[span.table];
    this.#byteCount = dataLength(span);
    this.wire = { ...wire, connect: this.#watched(wire.connect) };
  }

  /** The ids that bytes heard since the last call seem to name: in every framing, one precedes the function code. */
  takeNamedUnits(): number[] {
    const asciiFrames = [...this.#heard.toString('latin1').matchAll(/:([\da-f]{6})/gi)];
    const bytes = Buffer.concat([this.#heard, ...asciiFrames.map(([, start]) => Buffer.from(start, 'hex'))]);
    // A reply may be arriving just now.
    this.#heard = this.#heard.subarray(-LONGEST_START);
    const startsReply = (at: number): boolean =>
      bytes[at + 1] === (this.#functionCode | EXCEPTION_FLAG) ||
      (bytes[at + 1] === this.#functionCode && bytes[at + 2] === this.#byteCount);
    return [...bytes.filter((_, at) => startsReply(at))];
  }

  #hear(bytes: Buffer): void {
    const heard = Buffer.concat([this.#heard, bytes]).subarray(-MOST_HEARD);
    const echo = heard.indexOf(this.#sent);
    this.#heard = echo < 0 ? heard : Buffer.concat([heard.subarray(0, echo), heard.subarray(echo + this.#sent.length)]);
  }

  #watched(connect: Connect): Connect {
    return async (listener, signal) => {
      const onBytes = (bytes: Buffer): void => {
        this.#hear(bytes);
        listener.onBytes(bytes);
      };
      const connection = await connect({ onBytes, onLost: (reason) => listener.onLost(reason) }, signal).catch(
        (error) => {
          this.hasFailed = true;
          throw error;
        },
      );
      this.hasFailed = false;
      this.isOpen = true;
      return {
        write: (bytes) => {
          this.writes++;
          this.#sent = Buffer.from(bytes);
          connection.write(bytes);
        },
        close: () => {
          this.isOpen = false;
          return connection.close();
        },
      };
    };
  }
}
