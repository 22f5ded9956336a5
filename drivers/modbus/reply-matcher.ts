import type { Framing, Purpose } from './framing.ts';
import { EXCEPTION_FLAG, type ReadRequest } from './request.ts';
import { UnansweredRequests } from './unanswered.ts';

/** Data that changed in this many replies running is not expected to repeat. */
const RESTLESS = 32;
/** Of one unit. Only a scan asks for more. */
const MOST_HISTORIES = 4096;
const MOST_PROBES_IN_DOUBT = 4;

interface History {
  frame: Buffer;
  /** How many replies running differed from the one before. */
  changes: number;
}

interface Unit {
  lastFrame: Buffer;
  /** The latest late reply, until the unit has been read again. Its duplicate can trail the reply to a probe. */
  lateFrame?: Buffer;
  sendsTwice: boolean;
  /** Probes sent since a repeat was doubted, while nothing else has been heard. */
  probesInDoubt?: number;
  /** False once it has answered one: its silence then means that it is slow or dead. */
  ignoresProbes?: boolean;
  readonly histories: Map<string, History>;
}

/**
 * The base of the framings whose replies carry no id. It decides whether a sound frame answers the latest request.
 *
 * A frame equal to its unit's last one is either unchanged data or a duplicate. Telling them apart takes a probe and a
 * second read, which steady values could not afford at each poll, so it is done where a repeat is a surprise.
 */
export abstract class ReplyMatcher {
  readonly #unanswered = new UnansweredRequests();
  readonly #units = new Map<number, Unit>();
  #latest: { readonly request: ReadRequest; readonly purpose: Purpose } | undefined;
  onDropped: Framing['onDropped'];

  probeBefore(request: ReadRequest): ReadRequest | undefined {
    const unit = this.#unit(request.unitId);
    if (!unit.sendsTwice && unit.ignoresProbes !== false && unit.probesInDoubt === MOST_PROBES_IN_DOUBT) {
      // Doubting a unit that serves only fixed blocks would shut its steady values out for ever.
      unit.ignoresProbes = true;
      unit.probesInDoubt = undefined;
      this.#unanswered.forget(request.unitId);
    }
    return this.#unanswered.probeBefore(request);
  }

  protected add(request: ReadRequest, functionCode: number, purpose: Purpose): void {
    this.#unanswered.add(request, functionCode, purpose);
    this.#latest = { request, purpose };
    const unit = this.#unit(request.unitId);
    if (purpose === 'probe' && unit.probesInDoubt !== undefined) unit.probesInDoubt++;
  }

  /** Whether a frame that starts with these three bytes could be a reply or a duplicate. */
  protected expects(unitId: number, functionCode: number, byteCount: number): boolean {
    if (this.#unanswered.expects(unitId, functionCode, byteCount)) return true;
    const last = this.#units.get(unitId)?.lastFrame;
    return last?.[1] === functionCode && last[2] === byteCount;
  }

  protected match(frame: Buffer): Buffer | 'repeat' | 'nothing' {
    const [unitId, functionCode, byteCount] = frame;
    const unit = this.#unit(unitId);
    const isRepeat = frame.equals(unit.lastFrame);
    // A second reply to one request shows that the first was a duplicate.
    unit.sendsTwice ||= unit.probesInDoubt === 0;
    unit.probesInDoubt = undefined;
    if (!this.#unanswered.expects(unitId, functionCode, byteCount)) {
      unit.sendsTwice ||= isRepeat;
      return this.#drop(frame);
    }

    // Credited to a later request of its length, a duplicate would settle requests whose replies are yet to come.
    if (isRepeat && !this.#unanswered.fitsLatest(unitId, functionCode, byteCount)) return this.#drop(frame);

    const read = this.#latest?.purpose === 'read' && this.#latest.request.unitId === unitId && this.#latest.request;
    if (read && !(functionCode & EXCEPTION_FLAG) && unit.lateFrame?.equals(frame)) {
      unit.lateFrame = undefined;
      return 'repeat';
    }
    const key = read ? `${read.table} ${read.address} ${read.count}` : '';
    const history = unit.histories.get(key);
    if (read && isRepeat) {
      // The request stays unanswered in both cases, so that its true reply cannot pass for the next one's.
      if (functionCode & EXCEPTION_FLAG) {
        if (this.#unanswered.owesOne(unitId)) return frame;
      } else if (
        unit.sendsTwice ||
        (!unit.ignoresProbes && (!history?.frame.equals(frame) || history.changes >= RESTLESS))
      ) {
        unit.probesInDoubt = 0;
        return 'repeat';
      }
    }

    unit.lastFrame = frame;
    if (!this.#unanswered.credit(unitId, functionCode, byteCount)) {
      unit.lateFrame = frame;
      return this.#drop(frame);
    }
    if (read) unit.lateFrame = undefined;
    else unit.ignoresProbes = false;
    if (history) {
      history.changes = history.frame.equals(frame) ? 0 : history.changes + 1;
      history.frame = frame;
    } else if (read && unit.histories.size < MOST_HISTORIES) unit.histories.set(key, { frame, changes: RESTLESS });
    return frame;
  }

  #drop(frame: Buffer): 'nothing' {
    this.onDropped?.(frame);
    return 'nothing';
  }

  #unit(unitId: number): Unit {
    const unit = this.#units.get(unitId) ?? { lastFrame: Buffer.alloc(0), sendsTwice: false, histories: new Map() };
    this.#units.set(unitId, unit);
    return unit;
  }
}
