import type { Command } from 'commander';
import type { StatusOptions } from '../../../fleet/status/show-status.ts';
import { sitesOption, withBrokerOptions } from './broker-options.ts';

export function addFleetStatus(fleet: Command): void {
  withBrokerOptions(fleet.command('status'))
    .description("show each site's health, versions, alarms and backlog, troubled sites first")
    .argument('[site]', 'show this one in full')
    .addOption(sitesOption())
    .option('--json', 'print a list with an object for each site')
    .action(async (site: string | undefined, options: StatusOptions) => {
      const { showStatus } = await import('../../../fleet/status/show-status.ts');
      await showStatus(site, options);
    });
}
