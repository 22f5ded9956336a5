import { counted } from '../../cli/output.ts';
import type { Difference, SitePlan } from './site-plan.ts';

export function listed(ids: readonly string[], most = Infinity): string {
  return ids.slice(0, most).join(', ') + (ids.length > most ? ` and ${ids.length - most} more` : '');
}

const shown = (value = '(not set)'): string => value.replace(/^\(secret#\w+\)$/, '(secret)');

function describeDifference({ setting, from, to }: Difference): string {
  const isNewSecret = shown(from) === '(secret)' && shown(to) === '(secret)';
  return `${setting}: ${shown(from)} -> ${isNewSecret ? '(another secret)' : shown(to)}`;
}

function linesOf({ state, notes, edits = [], differences = [] }: SitePlan): string[] {
  const changes = differences.map(describeDifference);
  const isHeaded = changes.length > 0 && (state === 'blocked' || edits.length > 0);
  return [
    ...notes,
    ...edits.map((edit) => `edited at the site: ${describeDifference(edit)}`),
    ...(isHeaded ? ['Sending would change:', ...changes.map((change) => `  ${change}`)] : changes),
  ].map((line) => `  ${line.replace(/[\p{Cc}\p{Cf}]/gu, ' ')}`);
}

const HEADINGS = { due: 'to change', blocked: 'skipped', unchanged: 'unchanged' } as const;

/** Sites of which the same is to be said stand together. */
export function describePlans(plans: readonly SitePlan[]): string[] {
  return Object.entries(HEADINGS).flatMap(([state, heading]) => {
    const chosen = plans.filter((plan) => plan.state === state);
    return [...Map.groupBy(chosen, (plan) => linesOf(plan).join('\n'))].flatMap(([text, group]) => {
      const ids = group.map(({ id }) => id);
      const names = listed(ids, state === 'unchanged' ? 10 : Infinity);
      return [`${counted(ids.length, 'site')} ${heading}: ${names}`, ...(text ? text.split('\n') : [])];
    });
  });
}
