import type { Command } from 'commander';
import { descriptorOf } from '../../../foundation/files.ts';
import type { SendOptions } from '../../fleet/rollout/send.ts';
import type { PackOptions } from '../../updates/pack.ts';
import { printLines } from '../output.ts';
import { timeoutOption, withBrokerOptions } from './fleet/broker-options.ts';

const another = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addRelease(program: Command): void {
  const release = program.command('release').description('make signed releases, and send them');
  release
    .command('keygen')
    .description('make a key pair for signing')
    .requiredOption('--out <name>', 'writes NAME.key and NAME.pub')
    .action(async ({ out }: { out: string }) => {
      (await import('../../updates/keys.ts')).writeKeyPair(out);
      await printLines([
        `Wrote ${out}.key, to keep secret, and ${out}.pub, to list under updates.trustedKeys.`,
        'For a person who may only acknowledge, shelve and the like, list it under updates.operatorKeys instead.',
      ]);
    });
  release
    .command('pack')
    .description('sign code, configuration and models as one release; none of them is run')
    .requiredOption('--key <file>', 'the private key')
    .requiredOption('--version <x.y.z>', "the release's version")
    .requiredOption('--out <file>', 'the release file to write')
    .option('--binary <file>', 'a whole executable')
    .option('--bundle <file>', 'the code alone: picket.cjs')
    .option('--config <file>', 'a configuration')
    .option('--model <file>', 'a model, found by its file name; may be repeated', another)
    .option('--gateway <id>', 'only for this gateway; may be repeated', another)
    .option('--trust <file>', 'a public key to trust from now on; may be repeated', another)
    .option('--revoke <file>', 'a public key to trust no longer; may be repeated', another)
    .action(async (options: PackOptions) => {
      const summary = await (await import('../../updates/pack.ts')).packRelease(options);
      // Words after a release's bytes would damage it.
      if (descriptorOf(options.out) === 1) console.error(summary);
      else await printLines([summary]);
    });
  withBrokerOptions(release.command('send'))
    .description('send a release to a gateway through its broker')
    .argument('<file>', 'a file from "release pack"')
    .requiredOption('--gateway <id>', "the gateway's id")
    .addOption(timeoutOption('how long to go on without progress', '10m'))
    .action(async (file: string, options: SendOptions) => {
      const { sendRelease } = await import('../../fleet/rollout/send.ts');
      console.error(`Offering ${file} to ${options.gateway}, and waiting for it to answer...`);
      await sendRelease(file, options);
    });
}
