import type { Database } from '../../../agent/store/database.ts';
import { FrameReader } from '../../../agent/store/readings/frame-reader.ts';
import { Quality } from '../../../drivers/frame.ts';
import type { Series } from './office.ts';
import { DEVICES, type Station } from './station.ts';
import { POLL_EVERY, START } from './true-time.ts';

/** Compares what was stored and sent with what the instruments served. */
export class ReadingAudit {
  readonly faults: string[] = [];
  stored = 0;
  sent = 0;
  readonly #served: Station['served'];
  /** By device, then by tick. */
  readonly #isSent: Readonly<Record<string, Uint8Array>>;
  #afterSeq = 0;

  constructor({ served }: Station) {
    this.#served = served;
    this.#isSent = Object.fromEntries(Object.keys(DEVICES).map((name) => [name, new Uint8Array(served.tick.length)]));
  }

  seeTelemetry = ({ device, values }: Series): void => {
    for (const [row, tick] of values.tick?.entries() ?? []) {
      if (tick === null) continue;
      this.#isSent[device][tick] = 1;
      for (const point of DEVICES[device]) {
        const value = values[point][row];
        if (value === null) continue;
        this.sent++;
        this.#compare('sent', point, tick, Math.fround(value));
      }
    }
  };

  /** Looks at the frames since the last look. One whose time is not marked must have its true time. */
  seeStore(database: Database): void {
    for (const { layout, seq, time, unsynchronised, values, quality } of new FrameReader(database).frames(
      {},
      this.#afterSeq,
    )) {
      this.#afterSeq = seq;
      const points = DEVICES[layout.device];
      if (!points || quality[0] !== Quality.good) continue;
      const [tick] = values;
      const error = time - (START + tick * POLL_EVERY);
      if (!unsynchronised && Math.abs(error) > POLL_EVERY)
        this.faults.push(`the time of poll ${tick} is out by ${error} ms`);
      for (const [index, point] of points.entries()) {
        if (quality[index] !== Quality.good) continue;
        this.stored++;
        this.#compare('stored', point, tick, values[index]);
      }
    }
  }

  unsent(database: Database): string[] {
    const unsent: string[] = [];
    for (const { layout, values, quality } of new FrameReader(database).frames()) {
      const isUnsent = quality[0] === Quality.good && this.#isSent[layout.device]?.[values[0]] === 0;
      if (isUnsent) unsent.push(`poll ${values[0]} of ${layout.device} is stored and was not sent`);
    }
    return unsent;
  }

  #compare(fate: string, point: string, tick: number, value: number): void {
    const served = this.#served[point][tick];
    if (value !== served) this.faults.push(`${point} of poll ${tick} was ${served}, and is ${fate} as ${value}`);
  }
}
