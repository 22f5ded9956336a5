import type { Command } from 'commander';
import type { PushOptions } from '../../../fleet/rollout/push.ts';
import { sitesOption, timeoutOption, withBrokerOptions } from './broker-options.ts';

export function addPush(fleet: Command): void {
  withBrokerOptions(fleet.command('push'))
    .description('roll out code, configuration or models: a few sites first, halting on a rollback')
    .argument('[file]', 'a file from "release pack"')
    .option('--template <file>', 'a configuration with <<column>> for what differs, in place of a release file')
    .option('--values <file>', 'a CSV or .xlsx file with a row for each site')
    .option('--sheet <name>', 'which sheet of a workbook')
    .option('--key <file>', 'the private key that signs the configurations')
    .option('--version <x.y.z>', "the configurations' version (default: the next free one)")
    .option('--model <file>', 'a model to send with them; may be repeated', (file, earlier: string[] = []) => [
      ...earlier,
      file,
    ])
    .option('--overwrite <ids>', 'replace the local edits of these sites', sitesOption().parseArg as () => string[])
    .addOption(sitesOption())
    .option('--first <count|ids>', 'the sites that must confirm it before the rest get it (default: 3 online sites)')
    .addOption(timeoutOption('how long a site that has the release may stay silent', '15m'))
    .option('--dry-run', 'show what would change, and send nothing')
    .option('--cancel', 'withdraw the releases that wait for offline sites')
    .option('--json', 'print the result as JSON')
    .action(async (file: string | undefined, options: PushOptions) =>
      (await import('../../../fleet/rollout/push.ts')).push(file, options),
    );
}
