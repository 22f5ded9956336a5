import { type Frame, Quality } from '../../drivers/frame.ts';
import { feedOf, type PointCatalog } from '../polling/point-catalog.ts';
import type { StateKeeper } from '../store/saved-states.ts';
import { evaluate, type Operand, operandsOf } from './expression.ts';
import { OperandReading } from './operand-reading.ts';
import type { DerivedFeed } from './section.ts';

export interface DerivedConfig {
  readonly feeds: readonly DerivedFeed[];
  readonly catalog: PointCatalog;
}

export interface Deriver {
  see(frame: Frame): void;
  stop(): void;
}

/**
 * Computes a feed once in each round of its fastest sources, when all of them have been read. Computing at every
 * frame would pair one pump's new state with the other's old one, and show both running at each changeover.
 */
function deriveFeed(
  { name, feed, every, points }: DerivedFeed,
  readingOf: (operand: Operand) => OperandReading,
  emit: (frame: Frame) => void,
  awaitAll: boolean,
) {
  const readings = new Map(
    points.flatMap(({ expression }) => operandsOf(expression)).map((operand) => [operand, readingOf(operand)]),
  );
  const addresses = [...readings.values()].map(({ address }) => address);
  const awaited = new Set(
    addresses.filter((address) => awaitAll || address.every === every).map((address) => address.feed),
  );
  const heard = new Set<string>();
  let round = Number.NaN;

  function compute({ time, steadyTime }: Frame): void {
    heard.clear();
    const values = new Float64Array(points.length);
    const quality = new Uint8Array(points.length);
    for (const [index, { expression }] of points.entries()) {
      let reason: number = Quality.good;
      values[index] = evaluate(expression, (operand) => {
        const reading = readings.get(operand) as OperandReading;
        reason ||= reading.qualityAt(steadyTime);
        return reading.valueAt(steadyTime);
      });
      if (Number.isFinite(values[index])) continue;
      values[index] = Number.NaN;
      quality[index] = reason || Quality.invalid;
    }
    emit({ device: name, feed, points, time, steadyTime, values, quality });
  }

  return {
    awaited,
    /** Ends a round that a source has missed, before the next round's values replace its own. */
    before(frame: Frame): void {
      const frameRound = awaitAll ? 0 : Math.floor(frame.steadyTime / every);
      if (heard.size > 0 && frameRound !== round) compute(frame);
      round = frameRound;
    },
    after(frame: Frame): void {
      if (heard.add(feedOf(frame)).size === awaited.size) compute(frame);
    },
  };
}

export interface DeriverParts {
  /** Gets each derived frame. The deriver has no need to be shown it. */
  readonly onFrame: (frame: Frame) => void;
  readonly states?: StateKeeper;
  /** Every device is polled once, so a round waits for the slow ones too. */
  readonly once?: boolean;
}

export function startDeriver(
  { feeds, catalog }: DerivedConfig,
  { onFrame, states, once = false }: DeriverParts,
): Deriver {
  const readings = new Map<string, OperandReading>();
  const readingOf = ({ point, window }: Operand): OperandReading => {
    const key = `${point} ${window}`;
    const reading = readings.get(key) ?? new OperandReading(catalog.get(point), window, states);
    readings.set(key, reading);
    return reading;
  };
  const emit = (frame: Frame): void => {
    onFrame(frame);
    see(frame);
  };
  const derivations = feeds.map((feed) => deriveFeed(feed, readingOf, emit, once));
  const readingsByFeed = Map.groupBy(readings.values(), ({ address }) => address.feed);

  function see(frame: Frame): void {
    const fed = readingsByFeed.get(feedOf(frame));
    if (!fed) return;
    const waiting = derivations.filter(({ awaited }) => awaited.has(feedOf(frame)));
    for (const derivation of waiting) derivation.before(frame);
    for (const reading of fed) reading.see(frame);
    for (const derivation of waiting) derivation.after(frame);
  }

  return {
    see,
    stop() {
      for (const reading of readings.values()) reading.save();
    },
  };
}

/** The derived points of one poll of each device, for `picket read`. Those with a source that was not polled are left out. */
export function deriveOnce(config: DerivedConfig, frames: readonly Frame[]): Frame[] {
  const derived: Frame[] = [];
  const deriver = startDeriver(config, { onFrame: (frame) => derived.push(frame), once: true });
  const steadyTime = Math.max(...frames.map((frame) => frame.steadyTime));
  for (const frame of frames) deriver.see({ ...frame, steadyTime });
  return derived;
}
