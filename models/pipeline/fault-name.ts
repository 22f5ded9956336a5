import { SPIKE_ROWS } from '../detectors/course.ts';
import type { Diagnosis } from '../detectors/detector.ts';
import type { Fault } from './contract.ts';

export const UNNAMED: Fault = { name: 'unusual shape', origin: 'process' };

export function verdictOf({ name, origin }: Fault, mayBeSpike = false): string {
  return `${origin} fault (${mayBeSpike ? 'spike or step' : name})`;
}

function isDead({ name }: Fault): boolean {
  return name === 'dropout' || name === 'frozen';
}

/**
 * Whether `latest`, made `rows` after the raise, replaces an alarm's name. The first rows tell a spike from a step. After
 * them only a dead sensor renames it, or the leap with which a fault ends would name the whole.
 */
export function supersedes(latest: Diagnosis, standing: Fault | undefined, rows: number, isFailing: boolean): boolean {
  if (!standing) return isFailing;
  if (isDead(standing)) return false;
  if (isDead(latest)) return isFailing;
  if (rows > SPIKE_ROWS || (latest.name === 'unusual shape' && latest.origin === 'process')) return false;
  return standing.name === 'step' ? isFailing || latest.name === 'spike' : isFailing && standing.name !== 'spike';
}

/** A check may go on failing for this many rows after a sensor has thawed. */
const THAW_ROWS = 30;

/** What a row adds to an alarm's `movingLead`: its faulty rows in which the process moved, less those that stood still. */
export function leadOf({ name, origin }: Fault): number {
  if (name === 'frozen') return -1;
  return origin === 'process' ? 1 : 0;
}

/** A coarse meter can dwell on one value in a process fault. It was not frozen if it moves for most of the fault. */
export function disprovesFreeze(latest: Fault, standing: Fault | undefined, movingLead: number): boolean {
  return standing?.name === 'frozen' && leadOf(latest) > 0 && movingLead > THAW_ROWS;
}
