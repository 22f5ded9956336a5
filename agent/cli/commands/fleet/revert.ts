import type { Command } from 'commander';
import type { RevertOptions } from '../../../fleet/configs/revert.ts';
import { sitesOption, timeoutOption, withBrokerOptions } from './broker-options.ts';

export function addRevert(fleet: Command): void {
  withBrokerOptions(fleet.command('revert'))
    .description('undo the last configuration push, or go back to an earlier one')
    .requiredOption('--template <file>', 'the template that was pushed; its ledger is beside it')
    .option('--key <file>', 'the private key that signs releases; a dry run needs none')
    .addOption(sitesOption())
    .option('--to <version>', 'an earlier version, or "installed"')
    .option(
      '--overwrite <ids>',
      'go ahead despite the local edits of these sites',
      sitesOption().parseArg as () => string[],
    )
    .addOption(timeoutOption('how long a site that has the release may stay silent', '15m'))
    .option('--dry-run', 'show what would change, and send nothing')
    .option('--json', 'print the result as JSON')
    .action(async (options: RevertOptions) => (await import('../../../fleet/configs/revert.ts')).revert(options));
}
