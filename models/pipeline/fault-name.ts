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
