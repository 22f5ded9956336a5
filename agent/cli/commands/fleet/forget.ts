import type { Command } from 'commander';
import { counted } from '../../output.ts';
import { type BrokerOptions, withBrokerOptions } from './broker-options.ts';

export function addFleetForget(fleet: Command): void {
  withBrokerOptions(fleet.command('forget'))
    .description('clear what the broker keeps of a retired site')
    .argument('<site>', 'its gateway id')
    .option('--force', 'even if its status says that it is online')
    .action(async (site: string, options: BrokerOptions & { force?: boolean }) => {
      const { withOffice } = await import('../../../fleet/office/office.ts');
      const { forgetSite } = await import('../../../fleet/forget.ts');
      const count = await withOffice(options, (office) => forgetSite(office, site, options.force ?? false));
      console.log(`Forgot ${site}: cleared ${counted(count, 'retained message')}.`);
    });
}
