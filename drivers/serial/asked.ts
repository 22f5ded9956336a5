import { MINUTE, type Milliseconds } from '../../foundation/duration.ts';
import { type Instrument, Quality, type Reading } from '../frame.ts';
import type { PortListener } from '../ports/port.ts';
import { missingReading } from './format.ts';
import { Inbox } from './inbox.ts';
import type { SerialLine } from './line.ts';
import { Rest } from './rest.ts';
import type { SerialDevice } from './streamed.ts';
import { Turns } from './turns.ts';

export interface AskedDevice extends SerialDevice {
  readonly request: Buffer;
}

/** An answer is no longer expected after this long, or ten timeouts if that is longer. */
const LONGEST_DELAY: Milliseconds = MINUTE;

/**
 * Asks the devices of one line in turn. An answer does not say which question it answers, so after an unanswered one
 * the line rests for a timeout, and any device that could be given the late answer is asked twice: the first answer
 * is dropped, and the second counts only if no other follows it.
 */
export class Questioner {
  readonly #line: SerialLine;
  readonly #silence: Milliseconds;
  readonly #turns = new Turns();
  /** Until when each device may still send an answer that it owes. */
  readonly #debts = new Map<AskedDevice, number>();
  #restUntil = 0;
  #deviceCount = 0;

  /** `silence` shows that no message is under way. */
  constructor(line: SerialLine, silence: Milliseconds) {
    this.#line = line;
    this.#silence = silence;
  }

  attach(device: AskedDevice): Instrument {
    const rest = new Rest();
    this.#deviceCount++;
    const read = async (): Promise<Reading> => {
      const reading = await this.#read(device);
      if (this.#deviceCount > 1) rest.note(reading, 2 * device.timeout);
      return reading;
    };
    return {
      points: device.points,
      poll: async () => rest.reading ?? this.#turns.take(read),
      release: () => void this.#deviceCount--,
    };
  }

  async #read(device: AskedDevice): Promise<Reading> {
    const line = this.#line;
    const wasOpen = line.isOpen;
    if (!(await line.open())) return missingReading(device.points.length, Quality['no-link'], line.problem);
    if (!wasOpen) await line.wait(this.#silence);
    await line.wait(this.#restUntil - performance.now());
    if (!this.#isInDoubt(device)) return this.#ask(device, false);
    const first = await this.#ask(device, false);
    if (first.problem && !first.quality.includes(Quality.good)) {
      return first;
    }
    const second = await this.#ask(device, true);
    if (!second.problem) this.#debts.delete(device);
    return second;
  }

  #isInDoubt({ format: { mark } }: AskedDevice): boolean {
    return [...this.#debts].some(
      ([{ format }, until]) =>
        performance.now() < until && (mark.startsWith(format.mark) || format.mark.startsWith(mark)),
    );
  }

  async #ask(device: AskedDevice, hearsAll: boolean): Promise<Reading> {
    const { points, format, request, timeout } = device;
    const line = this.#line;
    const untilSilent = (): Milliseconds => line.lastHeard + this.#silence - performance.now();
    const giveUp = performance.now() + timeout;
    while (line.isOpen && untilSilent() > 0 && performance.now() < giveUp) await line.wait(untilSilent());
    if (line.isOpen && untilSilent() > 0) {
      return missingReading(
        points.length,
        Quality['bad-reply'],
        'the line is never silent; if the device streams, remove "request"',
      );
    }

    const inbox = new Inbox(points.length);
    const parser = format.parser(inbox, { isAligned: true, echo: request });
    const listener: PortListener = { onBytes: (bytes) => parser.push(bytes, line.lastHeard), onLost() {} };
    line.listeners.add(listener);
    line.write(request);
    await line.wait(timeout, hearsAll ? undefined : inbox.isFull);
    line.listeners.delete(listener);
    parser.end?.();

    const { hasRepeat } = inbox;
    if (hasRepeat || !inbox.isFull()) {
      this.#debts.set(device, performance.now() + Math.max(LONGEST_DELAY, 10 * timeout));
      this.#restUntil = performance.now() + timeout;
    }
    if (!hasRepeat) return inbox.take(line, timeout);
    return missingReading(points.length, Quality['bad-reply'], 'two answers came to one question, so one was late');
  }
}
