import { OperationError } from '../../../foundation/errors.ts';
import { alignColumns, printLines } from '../../cli/output.ts';
import { printableLines } from '../office/terminal-text.ts';

const STATES = {
  confirmed: 'Confirmed',
  current: 'Has it already',
  waiting: 'Will catch up',
  trial: 'On trial',
  skipped: 'Cannot take it',
  held: 'Not sent',
  due: 'Would be sent',
  blocked: 'Left alone',
  failed: 'Failed',
} as const;

export interface SiteOutcome {
  readonly state: keyof typeof STATES;
  readonly version?: string;
  readonly reason?: string;
}

/** What `fleet push --json` prints. */
export interface RolloutResult {
  /** Why the rollout stopped, if it did. */
  readonly halted?: string;
  /** For a revert: the version of the push that it undoes. */
  readonly undoes?: string;
  readonly sites: Readonly<Record<string, SiteOutcome>>;
}

/** Sites with the same outcome share a line. */
function describe({ sites }: RolloutResult): string[] {
  const rows = Object.entries(STATES).flatMap(([state, label]) => {
    const ids = Object.keys(sites).filter((id) => sites[id].state === state);
    return [...Map.groupBy(ids, (id) => sites[id].reason)].map(([reason, group]) => [
      label,
      String(group.length),
      group.join(', ') + (reason ? `: ${reason}` : ''),
    ]);
  });
  return alignColumns(rows).map(printableLines);
}

/** Throws, once it has printed, if the rollout halted or a site's own settings stood in its way. */
export async function printResult(result: RolloutResult, json = false, isDryRun = false): Promise<void> {
  await printLines(json ? [JSON.stringify(result)] : describe(result));
  if (result.halted) throw new OperationError(printableLines(result.halted));
  if (!isDryRun && Object.values(result.sites).some(({ state }) => state === 'blocked'))
    throw new OperationError('Some sites were left alone, lest their own settings be lost. See --overwrite.');
}
