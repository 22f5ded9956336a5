import { type Command, Option } from 'commander';
import { type ActionOptions, actionFields, declareActions } from '../operator.ts';
import { type BrokerOptions, withBrokerOptions } from './broker-options.ts';

type Options = BrokerOptions & ActionOptions & { readonly key: string };

export function addActions(fleet: Command): void {
  declareActions((action) =>
    withBrokerOptions(fleet.command(action))
      .argument('<sites>', 'a gateway, or several: ps-014, or "a,b,ps-*"')
      .addOption(
        new Option('--key <file>', "an operator's or a release's private key").env('PICKET_KEY').makeOptionMandatory(),
      )
      .action(async (sites: string, named: string | undefined, options: Options) => {
        const { url, username, ca, cert, certKey, protocol, key, ...typed } = options;
        const { actOn } = await import('../../../fleet/act.ts');
        await actOn(options, sites, key, action, actionFields(action, named, typed));
      }),
  );
}
