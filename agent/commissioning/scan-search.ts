import { type Sighting, sweepUnits } from '../../drivers/modbus/scan.ts';
import { type Milliseconds, SECOND } from '../../foundation/duration.ts';
import { wireOf } from '../polling/modbus/wire.ts';
import { LIKELY_UNITS, type ScanPlan, type Setting } from './scan-plan.ts';

export interface Found extends Sighting {
  readonly setting: Setting;
}

export interface SearchResult {
  readonly found: readonly Found[];
  /** Settings at which bytes came that were no reply. */
  readonly garbled: ReadonlySet<Setting>;
  readonly lost?: string;
}

export interface SearchParts {
  readonly signal: AbortSignal;
  /** `remaining` is the most that is left, unless a unit is found and its line is then searched through. */
  onProgress(setting: Setting, unitId: number, remaining: Milliseconds): void;
  onFound(found: Found): void;
}

/** The bytes of a request for one register, and of its reply. */
const BYTES_OF_A_TURN = 15;
const LINGER: Milliseconds = 300;

/**
 * Tries the likeliest ids at every setting, because a new instrument often joins a line at its factory's settings.
 * A setting that a unit answers at is searched through at once. Only while none has, the others are too.
 */
export async function search(plan: ScanPlan, { signal, onProgress, onFound }: SearchParts): Promise<SearchResult> {
  const { settings, unitIds, span, timeout } = plan;
  const likely = unitIds.slice(0, settings.length > 1 ? LIKELY_UNITS.length : undefined);
  const others = unitIds.slice(likely.length);
  const found: Found[] = [];
  const garbled = new Set<Setting>();
  const turnAt = new Map(
    settings.map((one) => [one, timeout + BYTES_OF_A_TURN * (wireOf(one.bus).characterTime ?? 0)]),
  );
  let queue = [likely, others].flatMap((ids) => (ids.length > 0 ? settings.map((setting) => ({ setting, ids })) : []));
  const timeFor = (setting: Setting, count: number): Milliseconds => count * (turnAt.get(setting) ?? 0) + LINGER;

  for (let sweep = queue.shift(); sweep && !signal.aborted; sweep = queue.shift()) {
    const { setting, ids } = sweep;
    // Some devices ignore the parity, and would be found again.
    const unseen = ids.filter((id) => !found.some(({ unitId }) => unitId === id));
    const end = await sweepUnits(wireOf(setting.bus), unseen, {
      span,
      timeout,
      patience: Math.max(SECOND, timeout),
      linger: LINGER,
      signal,
      onAsked(unitId) {
        const queued = queue.reduce((sum, next) => sum + timeFor(next.setting, next.ids.length), 0);
        onProgress(setting, unitId, queued + timeFor(setting, unseen.length - unseen.indexOf(unitId) - 1));
      },
      onFound(sighting) {
        found.push({ ...sighting, setting });
        onFound({ ...sighting, setting });
        const rest = ids === likely && others.length > 0 ? [{ setting, ids: others }] : [];
        queue = [...rest, ...queue.filter((next) => next.ids === likely)];
      },
    });
    if (end.garbled.length > 0) garbled.add(setting);
    if (end.lost) return { found, garbled, lost: end.lost };
  }
  return { found, garbled };
}
