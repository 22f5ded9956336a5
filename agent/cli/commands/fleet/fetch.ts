import type { Command } from 'commander';
import type { FetchOptions } from '../../../fleet/fetch/fetch.ts';
import { withBrokerOptions } from './broker-options.ts';

export function addFetch(fleet: Command): void {
  withBrokerOptions(fleet.command('fetch'))
    .description("bring a gateway's stored readings back as a CSV file")
    .argument('<site>', "the gateway's id")
    .requiredOption('--out <file>', 'the file to write')
    .option('--from <time>', 'the first time: 2027-01-02T09:00:00Z, 2027-01-02, or 24h for that long ago')
    .option('--to <time>', 'the last time, written the same way; a date includes its whole day')
    .option('--points <list>', 'points or whole devices, separated by commas: radar.level,pump1')
    .option('--summary <period>', 'the min, mean and max of each period, such as 15m; reaches further back')
    .option('--wait <duration>', 'how long to wait for a lost link, or for a new day of the budget', '1h')
    .action(async (site: string, options: FetchOptions) => {
      const { fetchReadings } = await import('../../../fleet/fetch/fetch.ts');
      await fetchReadings(site, options);
    });

  // The agent runs this itself, to answer a fetch from a process of its own.
  fleet.command('pack-readings <dataDir> <query>', { hidden: true }).action(async (dataDir: string, query: string) => {
    const { printPacked } = await import('../../../export/packed.ts');
    await printPacked(dataDir, JSON.parse(query));
  });
}
