import { type Command, Option } from 'commander';
import { parseDuration, SECOND } from '../../../../foundation/duration.ts';
import { InputError } from '../../../../foundation/errors.ts';
import type { WebhookOptions } from '../../../fleet/watch/settings.ts';
import { stopSignal } from '../../stop-signal.ts';
import { type BrokerOptions, sitesOption, withBrokerOptions } from './broker-options.ts';

interface Options extends BrokerOptions, WebhookOptions {
  readonly grace: string;
  readonly sites?: string[];
  readonly state?: string;
}

export function addWatch(fleet: Command): void {
  withBrokerOptions(fleet.command('watch'))
    .description("pass the sites' alarms, and an alarm for each silent site, to a webhook until stopped")
    .addOption(new Option('--webhook <url>', 'where to post alarms').env('PICKET_WEBHOOK'))
    .option('--webhook-config <file>', 'a YAML file with the keys of a webhook uplink, such as headers and body')
    .option('--min-priority <priority>', "leave out the sites' alarms below low, medium, high or critical")
    .option('--grace <duration>', 'how long a site, or the broker, may be away', '15m')
    .addOption(sitesOption())
    .option('--state <folder>', 'where to remember what was sent (default: under ~/.local/state/picket)')
    .action(async (options: Options) => {
      const stopping = stopSignal();
      const grace = parseDuration(options.grace) ?? 0;
      if (grace < SECOND) throw new InputError('--grace must be a duration of 1s or more, with its unit, such as 15m.');
      const { readWatchWebhook } = await import('../../../fleet/watch/settings.ts');
      const { watchFleet } = await import('../../../fleet/watch/watcher.ts');
      const { stderrLog } = await import('../../../log.ts');
      const { sites, state: folder } = options;
      const webhook = readWatchWebhook(options);
      await watchFleet({ broker: options, webhook, grace, sites, folder, log: stderrLog(false) }, stopping);
    });
}
