import type { Command } from 'commander';
import type { InitOptions } from '../../commissioning/init-site.ts';
import { configOption } from '../config-option.ts';
import { addTargetOptions } from '../target-options.ts';

export function addInit(program: Command): void {
  const command = program
    .command('init')
    .description('write a commented configuration to start from; never overwrites')
    .addOption(configOption())
    .option('--id <name>', "the gateway's name (default: this machine's)")
    .option('--profile <name>', 'an instrument from "picket profile list"');
  addTargetOptions(command).action(async (options: InitOptions) => {
    const { init } = await import('../../commissioning/init.ts');
    await init(options);
  });
}
