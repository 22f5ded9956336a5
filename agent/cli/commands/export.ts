import { type Command, Option } from 'commander';
import type { ExportOptions } from '../../export/readings.ts';
import { type ConfigOption, configOption } from '../config-option.ts';
import { printChunks } from '../output.ts';

export function addExport(program: Command): void {
  program
    .command('export')
    .description('print stored readings, whether or not the agent runs')
    .addOption(configOption())
    .addOption(
      new Option('--format <format>', 'a column per point, or a line per frame')
        .choices(['csv', 'jsonl'])
        .default('csv'),
    )
    .option('--from <time>', 'the first time: 2027-01-02T09:00:00Z, 2027-01-02, or 24h for that long ago')
    .option('--to <time>', 'the last time, written the same way; a date includes its whole day')
    .option('--points <list>', 'points or whole devices, separated by commas: radar.level,pump1')
    .option('--summary <period>', 'the min, mean and max of each period, such as 15m; reaches further back')
    .option('--repair', 'fill faulty and missing stretches with estimates, each marked as one')
    .action(async (options: ConfigOption & ExportOptions) => {
      const { loadGateway } = await import('../../config/gateway.ts');
      const { readingChunks } = await import('../../export/readings.ts');
      await printChunks(readingChunks(loadGateway(options.config).dataDir, options, console.error));
    });
}
