import type { Command } from 'commander';
import type { InspectOptions } from '../../workbench/inspect.ts';
import { addDataOptions } from '../data-options.ts';

export function addInspect(program: Command): void {
  const command = program
    .command('inspect')
    .description('show how a data file is read: its times, gaps and columns, and what was assumed')
    .argument('<data>', 'a CSV file, a workbook, or a file from "picket export"')
    .option('--columns <list>', 'only these columns, separated by commas')
    .option('--json', 'print one JSON object');
  addDataOptions(command).action(async (path: string, options: InspectOptions) => {
    const { inspectFile } = await import('../../workbench/inspect.ts');
    await inspectFile(path, options);
  });
}
