import type { Command } from 'commander';
import { type ConfigOption, configOption } from '../config-option.ts';
import { printLines } from '../output.ts';

export function addStatus(program: Command): void {
  program
    .command('status')
    .description('show standing alarms and the health of devices, monitors and uplinks')
    .addOption(configOption())
    .option('--json', 'print one JSON object')
    .action(async (options: ConfigOption & { json?: boolean }) => {
      const { fetchStatus } = await import('../../status/fetch.ts');
      const { describeStatus } = await import('../../status/description.ts');
      const status = await fetchStatus(options.config);
      await printLines(options.json ? [JSON.stringify(status)] : describeStatus(status));
    });
}
