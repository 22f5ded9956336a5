import { setTimeout as sleep } from 'node:timers/promises';
import type { Milliseconds } from '../../foundation/duration.ts';
import { ModbusLink, type Wire } from './link.ts';
import { ADDRESS_COUNT, holdsBits, type Span } from './request.ts';
import { Tap } from './scan-tap.ts';

/** Data proves a unit, and so does an exception. */
export type Proof = 'data' | 'exception';

export interface Sighting {
  readonly unitId: number;
  readonly proof: Proof;
  /** It answered only when given the long wait. */
  readonly isSlow: boolean;
}

export interface SweepOptions {
  /** What each unit is asked for. */
  readonly span: Span;
  /** The wait for each id. */
  readonly timeout: Milliseconds;
  /** The wait for an id that gave a sign of life. */
  readonly patience: Milliseconds;
  /** How long to listen for late replies after the last id. */
  readonly linger: Milliseconds;
  readonly signal: AbortSignal;
  onAsked(unitId: number): void;
  onFound(sighting: Sighting): void;
}

export interface SweepEnd {
  /** Why the sweep stopped short: the port did not open, or was lost. */
  readonly lost?: string;
  /** Ids whose turn brought only damaged bytes. */
  readonly garbled: readonly number[];
}

/** After this many damaged turns the line itself is at fault, and a second try is only slow. */
const MOST_GARBLED_RETRIES = 3;

/**
 * Asks each id for one read. Only the link's own checked reply proves a unit. Other bytes are a hint: the unit
 * that they seem to name is asked again with patience, so a slow unit is found, and under its own id.
 */
export async function sweepUnits(wire: Wire, unitIds: readonly number[], options: SweepOptions): Promise<SweepEnd> {
  const { span, patience, signal } = options;
  const tap = new Tap(wire, span);
  const link = new ModbusLink(tap.wire);
  const unproven = new Set<number>();
  const garbled: number[] = [];
  let timeout = options.timeout;
  let lost: string | undefined;

  async function ask(unitId: number, wait: Milliseconds, isSlow = false): Promise<'found' | 'garbled' | 'silent'> {
    // A reply just like the late one could be its duplicate, so a slow unit is asked for another length.
    const count = isSlow ? span.count + (holdsBits(span.table) ? 8 : 1) : span.count;
    const outcome = await link.read(
      { unitId, ...span, address: Math.min(span.address, ADDRESS_COUNT - count), count },
      wait,
    );
    if (outcome instanceof Uint8Array || outcome.quality === 'refused') {
      unproven.delete(unitId);
      options.onFound({ unitId, proof: outcome instanceof Uint8Array ? 'data' : 'exception', isSlow });
      return 'found';
    }
    // A gateway that says at once that the unit is absent has given no hint.
    if (/Modbus gateway/.test(outcome.problem)) unproven.delete(unitId);
    // A gateway's "no path to that unit" is no-link too, but comes over an open port.
    if (outcome.quality === 'no-link' && !tap.isOpen) lost = outcome.problem;
    return outcome.quality === 'bad-reply' ? 'garbled' : 'silent';
  }

  async function followHints(): Promise<void> {
    while (!signal.aborted && !lost) {
      const hinted = tap.takeNamedUnits().filter((unitId) => unproven.delete(unitId));
      if (hinted.length === 0) return;
      for (const unitId of hinted) {
        // A late "no reply" is a gateway falling behind: it waits longer for absent units than the sweep does.
        if ((await ask(unitId, patience, true)) === 'silent') timeout = Math.min(patience, 2 * timeout);
      }
    }
  }

  for (const unitId of unitIds) {
    if (signal.aborted) break;
    unproven.add(unitId);
    let result = await ask(unitId, timeout);
    // Opening may outlast a short wait, and some servers hang up on an id that they do not know.
    for (const deadline = performance.now() + 3 * patience; lost && !tap.hasFailed && performance.now() < deadline; ) {
      lost = undefined;
      await sleep(timeout);
      const asked = tap.writes;
      result = await ask(unitId, timeout);
      if (tap.writes > asked) lost = undefined;
    }
    if (lost) break;
    if (result === 'garbled' && garbled.length < MOST_GARBLED_RETRIES) result = await ask(unitId, timeout);
    if (result === 'garbled') garbled.push(unitId);
    await followHints();
    options.onAsked(unitId);
  }
  if (!lost && !signal.aborted && unproven.size > 0) {
    await sleep(options.linger);
    await followHints();
  }
  await link.close();
  return { lost, garbled };
}
