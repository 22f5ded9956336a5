import { type Command, Option } from 'commander';
import type { DiscordsOptions } from '../../workbench/discords.ts';
import { addDataOptions } from '../data-options.ts';

export function addDiscords(program: Command): void {
  const command = program
    .command('discords')
    .description('list the most unusual stretches of a data file, with their nearest neighbours')
    .argument('<data>', 'a CSV file, a workbook, or a file from "picket export"')
    .option('--columns <list>', 'only these columns, separated by commas')
    .option('--window <duration>', 'the length of a stretch: 2h (default: 24 rows)')
    .option('--top <k>', 'how many stretches to list for each column', '5')
    .addOption(
      new Option('--distance <name>', 'dtw forgives small shifts in time')
        .choices(['euclidean', 'dtw'])
        .default('euclidean'),
    )
    .option('--band <duration>', 'with dtw, the largest shift (default: a tenth of the window)')
    .option('--repeats <n>', 'a shape seen up to this many times is still unusual', '3')
    .option('--json', 'print one JSON object');
  addDataOptions(command).action(async (path: string, options: DiscordsOptions) => {
    const { listDiscords } = await import('../../workbench/discords.ts');
    await listDiscords(path, options);
  });
}
