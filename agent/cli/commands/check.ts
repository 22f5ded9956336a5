import type { Command } from 'commander';
import { type ConfigOption, configOption } from '../config-option.ts';

export function addCheck(program: Command): void {
  program
    .command('check')
    .description('list every mistake in a configuration, or show its requests and the load on each bus')
    .addOption(configOption())
    .action(async (options: ConfigOption) => {
      const { checkConfig } = await import('../../commissioning/check.ts');
      await checkConfig(options.config);
    });
}
