import type { Command } from 'commander';
import { type ConfigOption, configOption } from '../config-option.ts';
import { printLines } from '../output.ts';

export function addCheck(program: Command): void {
  program
    .command('check')
    .description('list every mistake in a configuration, or say what it will do')
    .addOption(configOption())
    .action(async (options: ConfigOption) => {
      const { loadConfig } = await import('../../config/config.ts');
      const { summarise } = await import('../../config/summary.ts');
      const config = loadConfig(options.config);
      for (const warning of config.warnings) console.error(`Warning: ${warning}`);
      await printLines([`${options.config} is valid.`, ...summarise(config)]);
    });
}
