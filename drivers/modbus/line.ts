import type { Milliseconds } from '../../foundation/duration.ts';
import { type Connect, Port } from '../ports/port.ts';
import type { Framing, Purpose } from './framing.ts';
import { dataLength, type Failure, type ReadRequest } from './request.ts';
import { carryingTime, frameSilence, type LineSpeed } from './wire-time.ts';

export interface Wire extends LineSpeed {
  readonly connect: Connect;
  readonly framing: Framing;
}

export interface LineListener {
  onNoise(): void;
  onLost(failure: Failure): void;
}

/** Its times leave out what the bytes take on a serial line. */
export interface Wait {
  readonly timeout: Milliseconds;
  /** Past this time `mayEnd` is asked, again and again, whether to stop waiting. */
  readonly usual: Milliseconds;
  mayEnd(heardNoise: boolean): boolean;
}

/** `repeat` is a frame that may be a duplicate, with no other behind it. `left` is a quiet wait that was ended early. */
export type Ending = Buffer | Failure | 'repeat' | 'damaged' | 'silent' | 'left';

const CHECK_EVERY: Milliseconds = 10;
/** A USB adapter holds bytes back for up to 16 ms, so a shorter gap does not end a frame. */
const LONGEST_GAP_IN_A_FRAME: Milliseconds = 30;
/** Noise around a probe's reply may be part of the overdue one. Its rest, or its duplicate, gets this long to pass. */
const SETTLING: Milliseconds = 50;

/** A port and its framing: keeps the silences, sends one request, and waits for what comes of it. */
export class Line {
  readonly port: Port;
  /** How long the latest reply took, less its time on the wire. */
  lastWait: Milliseconds = 0;
  lastHeard = Number.NEGATIVE_INFINITY;
  readonly #wire: Wire;
  readonly #listener: LineListener;
  #settle: ((ending: Ending) => void) | undefined;
  #onRepeat: (() => void) | undefined;
  #heardNoise = false;
  #isUnsettled = false;
  #endSilence: (() => void) | undefined;

  constructor(wire: Wire, listener: LineListener) {
    this.#wire = wire;
    this.#listener = listener;
    this.port = new Port(wire.connect, {
      onBytes: (bytes) => this.#receive(bytes),
      onLost: (problem) => {
        wire.framing.reset();
        this.#settle?.({ quality: 'no-link', problem });
        this.#endSilence?.();
        listener.onLost({ quality: 'no-link', problem });
      },
    });
  }

  /** The quiet that must come before the next request. */
  silenceDue(pause: Milliseconds): Milliseconds {
    return Math.max(pause, frameSilence(this.#wire), this.#isUnsettled ? SETTLING : 0);
  }

  /** False if the line is still busy after `timeout`. */
  async awaitSilence(silence: Milliseconds, timeout: Milliseconds): Promise<boolean> {
    const deadline = performance.now() + silence + timeout;
    while (this.port.isOpen) {
      const now = performance.now();
      const remaining = this.lastHeard + silence - now;
      if (remaining <= 0) break;
      if (now > deadline) return false;
      const { promise, resolve } = Promise.withResolvers<void>();
      const timer = setTimeout(resolve, Math.ceil(remaining));
      this.#endSilence = resolve;
      await promise;
      clearTimeout(timer);
    }
    return true;
  }

  exchange(request: ReadRequest, frame: Buffer, purpose: Purpose, wait: Wait): Promise<Ending> {
    const bytes = this.#wire.framing.wrap(request, frame, purpose);
    const onTheWire = carryingTime(this.#wire, dataLength(request));
    const start = performance.now() + onTheWire;
    return new Promise((resolve) => {
      let timer: NodeJS.Timeout | undefined;
      let heardRepeat = false;
      const settle = (ending: Ending): void => {
        clearTimeout(timer);
        this.#settle = undefined;
        this.#onRepeat = undefined;
        this.#isUnsettled = purpose === 'probe' && this.#heardNoise;
        this.lastWait = Math.max(0, performance.now() - start);
        resolve(ending);
      };
      const checkIn = (delay: Milliseconds): void => {
        clearTimeout(timer);
        // After a stall timers run before I/O, so a reply that has already arrived gets one turn to be read.
        timer = setTimeout(() => setImmediate(check), Math.ceil(delay));
      };
      const check = (): void => {
        if (this.#settle !== settle) return;
        const now = performance.now();
        const remaining = start + wait.timeout - now;
        const isQuiet = now - this.lastHeard >= LONGEST_GAP_IN_A_FRAME;
        if (remaining > 0 && !(isQuiet && (heardRepeat || wait.mayEnd(this.#heardNoise)))) {
          checkIn(Math.min(CHECK_EVERY, remaining));
        } else if (heardRepeat) settle('repeat');
        else if (this.#heardNoise) settle('damaged');
        else settle(remaining > 0 ? 'left' : 'silent');
      };
      this.#settle = settle;
      this.#onRepeat = () => {
        heardRepeat = true;
        checkIn(Math.max(0, start + Math.min(wait.usual / 2, wait.timeout) - performance.now()));
      };
      this.#heardNoise = false;
      checkIn(onTheWire + Math.min(wait.usual, wait.timeout));
      this.port.write(bytes);
    });
  }

  #receive(bytes: Buffer): void {
    this.lastHeard = performance.now();
    const received = this.#wire.framing.receive(bytes);
    if (received === 'noise') {
      this.#heardNoise = true;
      this.#listener.onNoise();
    } else if (received === 'broken') {
      const problem = 'the connection carried bytes that are not Modbus TCP';
      this.#settle?.({ quality: 'bad-reply', problem });
      this.port.drop(problem);
    } else if (received === 'repeat') this.#onRepeat?.();
    else if (received !== 'nothing') this.#settle?.(received);
  }
}
