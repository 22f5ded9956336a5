import { type Milliseconds, SECOND } from '../../../foundation/duration.ts';
import type { Clock } from '../../clock.ts';
import type { ReadingQueue } from '../uplink.ts';
import type { Devices, Tense } from './devices.ts';

/** Live readings that wait longer than this become backlog, and the host is shown the present instead. */
const LONGEST_LAG: Milliseconds = 10 * SECOND;
/** Bounds the time for which a turn keeps the thread, even if no value is news. */
const VALUES_PER_TURN = 20_000;
const FRAMES_PER_READ = 64;
const MOST_GAPS = 16;

/** The frames after `sent`, up to and including `end`, are still to send. */
interface Stretch {
  sent: number;
  end: number;
}

/** Walks the stored readings in two places: at the live end, and through the gaps that outages left behind it. */
export class ReadingFlow {
  readonly #queue: ReadingQueue;
  readonly #devices: Devices;
  readonly #clock: Clock;
  readonly #gaps: Stretch[] = [];
  readonly #live: Stretch;
  #tense: Tense = 'overlap';
  #behindSince: number | undefined;

  constructor(queue: ReadingQueue, devices: Devices, clock: Clock) {
    this.#queue = queue;
    this.#devices = devices;
    this.#clock = clock;
    this.#live = { sent: queue.delivered(), end: Infinity };
    this.#skipToNewest();
  }

  /** Every frame up to this one has been sent. */
  get sent(): number {
    return (this.#gaps[0] ?? this.#live).sent;
  }

  get hasBacklog(): boolean {
    return this.#gaps.length > 0;
  }

  /** Tells the host when readings stop and start being held back. */
  hold(held: boolean): void {
    if (held === this.#devices.held) return;
    this.#devices.held = held;
    this.#jumpToPresent();
  }

  /** Sends about `room` bytes at most. True if more is waiting. */
  sendLive(room: number): boolean {
    const before = this.#live.sent;
    const finished = this.#walk(this.#live, this.#tense, room);
    if (finished) {
      if (this.#live.sent > before) this.#tense = 'live';
      this.#behindSince = undefined;
      return false;
    }
    this.#behindSince ??= this.#clock.steady();
    if (this.#clock.steady() - this.#behindSince > LONGEST_LAG) this.#jumpToPresent();
    return true;
  }

  sendBacklog(room: number): void {
    if (!this.hasBacklog || !this.#walk(this.#gaps[0], 'past', room)) return;
    this.#gaps.shift();
    this.#devices.forgetPast();
  }

  #jumpToPresent(): void {
    this.#skipToNewest();
    this.#devices.showPresent();
    this.#tense = 'overlap';
    this.#behindSince = undefined;
  }

  #skipToNewest(): void {
    const newest = this.#queue.newest();
    if (newest <= this.#live.sent) return;
    // Stretching the last gap repeats some frames, and keeps the list short on a link that never catches up.
    if (this.#gaps.length === MOST_GAPS) this.#gaps[MOST_GAPS - 1].end = newest;
    else this.#gaps.push({ sent: this.#live.sent, end: newest });
    this.#live.sent = newest;
  }

  /** True if it came to the end of the stretch. */
  #walk(stretch: Stretch, tense: Tense, room: number): boolean {
    let bytes = 0;
    let values = 0;
    try {
      while (true) {
        const frames = this.#queue.after(stretch.sent, FRAMES_PER_READ);
        if (frames.length === 0) return true;
        for (const frame of frames) {
          if (frame.seq > stretch.end) return true;
          if (bytes >= room || values >= VALUES_PER_TURN) return false;
          bytes += this.#devices.report(frame, tense);
          values += frame.values.length;
          stretch.sent = frame.seq;
        }
      }
    } finally {
      this.#devices.flush();
    }
  }
}
