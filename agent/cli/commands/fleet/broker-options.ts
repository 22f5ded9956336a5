import { type Command, InvalidArgumentError, Option } from 'commander';
import { DAY, parseDuration } from '../../../../foundation/duration.ts';
import { splitList } from '../../../../foundation/typed-list.ts';

/** How the office reaches its broker. `ca`, `cert` and `certKey` name files. */
export interface BrokerOptions {
  readonly url: string;
  readonly username?: string;
  /** By default PICKET_PASSWORD. It is no option, because anyone on the machine can read a command line. */
  readonly password?: string;
  readonly ca?: string;
  readonly cert?: string;
  readonly certKey?: string;
  readonly protocol?: '5' | '3.1.1';
}

export function withBrokerOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--url <url>', 'the broker: mqtt://host or mqtts://host').env('PICKET_URL').makeOptionMandatory(),
    )
    .addOption(
      new Option('--username <name>', 'the login; its password is read from PICKET_PASSWORD').env('PICKET_USERNAME'),
    )
    .addOption(new Option('--ca <file>', "the broker's certificate authority").env('PICKET_CA'))
    .option('--cert <file>', 'a client certificate')
    .option('--cert-key <file>', "the client certificate's key, if it is in another file")
    .addOption(new Option('--protocol <version>', 'the MQTT version').choices(['5', '3.1.1']).default('5'));
}

/** Gives `timeout` in milliseconds. */
export function timeoutOption(description: string, usual: string): Option {
  return new Option('--timeout <duration>', description).default(parseDuration(usual), usual).argParser((text) => {
    const span = parseDuration(text);
    if (!span || span > 7 * DAY) throw new InvalidArgumentError('Give a duration such as 30s or 10m, up to 7d.');
    return span;
  });
}

/** Gives `sites?: string[]`. It may be repeated. */
export function sitesOption(): Option {
  return new Option('--sites <ids>', 'only these gateways, such as a,b,ps-*').argParser(
    (text: string, earlier: string[] = []) => {
      const patterns = splitList(text);
      // An empty shell variable must not come to mean the whole fleet.
      if (patterns.length === 0) throw new InvalidArgumentError('Name at least one gateway.');
      return [...earlier, ...patterns];
    },
  );
}
