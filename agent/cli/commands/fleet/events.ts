import type { Command } from 'commander';
import type { EventsOptions } from '../../../fleet/events/show-events.ts';
import { sitesOption, withBrokerOptions } from './broker-options.ts';

export function addFleetEvents(fleet: Command): void {
  withBrokerOptions(fleet.command('events'))
    .description("follow the fleet's events, and recover those that went missing")
    .addOption(sitesOption())
    .option('--json', 'print each event as a line of JSON')
    .option('--state <file>', 'keep the place in this file, and resume from it')
    .option('--since <time>', 'list past events and end: 2027-01-02T09:00:00Z, 2027-01-02, or 24h for that long ago')
    .option('--last <count>', "list each site's last events and end")
    .action(async (options: EventsOptions) => {
      const { showEvents } = await import('../../../fleet/events/show-events.ts');
      await showEvents(options);
    });
}
