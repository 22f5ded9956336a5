import type { Command } from 'commander';
import { type ConfigOption, configOption } from '../config-option.ts';
import { printLines } from '../output.ts';

export function addEvents(program: Command): void {
  program
    .command('events')
    .description('print the journal, one event a line')
    .addOption(configOption())
    .option('--json', 'print each event as the uplinks send it')
    .action(async (options: ConfigOption & { json?: boolean }) => {
      const { loadGateway } = await import('../../config/gateway.ts');
      const { eventLines } = await import('../../export/events.ts');
      await printLines(eventLines(loadGateway(options.config).dataDir, options.json ?? false));
    });
}
