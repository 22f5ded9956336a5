import type { MonitorHealth } from '../monitors/monitors.ts';

/** A monitor's state, as the page and `picket status` word it. */
export function stateWords({ state, blind, markedNormal, progress = 0 }: MonitorHealth): string {
  if (blind && state === 'watching') return 'no readings';
  const learnt = state === 'learning' && `${Math.floor(100 * progress)}%`;
  return [state, learnt, markedNormal && 'marked as normal', blind && 'no readings'].filter(Boolean).join(', ');
}

/** Why an alarm stands although its score does not pass the threshold. */
export function lingeringWords({ state, score, threshold }: MonitorHealth): string | undefined {
  const isBelow = state === 'in alarm' && threshold && typeof score === 'number' && score < threshold;
  return isBelow ? 'clears once the score has stayed low for a while' : undefined;
}
