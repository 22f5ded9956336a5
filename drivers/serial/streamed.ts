import type { Milliseconds } from '../../foundation/duration.ts';
import type { Instrument, PointInfo } from '../frame.ts';
import type { PortListener } from '../ports/port.ts';
import type { Format } from './format.ts';
import { Inbox } from './inbox.ts';
import type { SerialLine } from './line.ts';

export interface SerialDevice {
  readonly points: readonly PointInfo[];
  readonly format: Format;
  readonly timeout: Milliseconds;
}

/** A poll takes the newest message that no poll has taken, or waits for the next. */
export function streamedInstrument(line: SerialLine, { points, format, timeout }: SerialDevice): Instrument {
  const inbox = new Inbox(points.length);
  let parser = format.parser(inbox, { isAligned: false });
  let lastHeard = Number.NEGATIVE_INFINITY;
  const listener: PortListener = {
    onBytes(bytes) {
      // A cable that is plugged in again joins the stream anywhere, just as a port that opens does.
      if (line.lastHeard - lastHeard > timeout) parser = format.parser(inbox, { isAligned: false });
      lastHeard = line.lastHeard;
      parser.push(bytes, lastHeard);
    },
    onLost() {
      lastHeard = Number.NEGATIVE_INFINITY;
    },
  };
  line.listeners.add(listener);
  return {
    points,
    release: () => void line.listeners.delete(listener),
    async poll() {
      await line.open();
      inbox.forgetOlderThan(timeout);
      await line.wait(timeout, inbox.isFull);
      return inbox.take(line, timeout);
    },
  };
}
